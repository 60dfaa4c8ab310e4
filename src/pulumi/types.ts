import type * as pulumi from '@pulumi/pulumi';
import type { EnvVar, ServiceAccountProps } from '../schema/props';

/** `T` with other types for some props. Mapping over `T` itself keeps their doc comments, and which are optional. */
export type With<T, Changes> = { [K in keyof T]: K extends keyof Changes ? Changes[K] : T[K] };

export type InputList = pulumi.Input<readonly pulumi.Input<string>[]>;
export type InputMap = pulumi.Input<Readonly<Record<string, pulumi.Input<string>>>>;

/** The props of every add-on that may come from other resources. */
export interface CommonInputs {
  namespace: pulumi.Input<string>;
  image: pulumi.Input<string>;
  imagePullSecrets: InputList;
  annotations: InputMap;
  podAnnotations: InputMap;
  serviceAccount: With<ServiceAccountProps, { annotations: InputMap }>;
  env: readonly With<EnvVar, { value: pulumi.Input<string> }>[];
}
