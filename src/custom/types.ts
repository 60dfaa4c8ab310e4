import type { KubeObject } from '../kube/types';
import type { AddonCommonProps, EnvVar, Volume, VolumeMount } from '../schema/props';
import type { RenderResult } from '../workload/render';

/** A schema of any library that follows Standard Schema, such as Zod, Valibot or ArkType. */
export interface AddonSettingsSchema<Input, Output> {
  readonly '~standard': {
    readonly validate: (value: unknown) => unknown;
    readonly types?: { readonly input: Input; readonly output: Output } | undefined;
  };
}

/** What `defineAddon` takes. */
export interface AddonSpec<Input, Settings> {
  /** The default name and namespace. In camel case, it is also the add-on's key in a config. */
  readonly name: string;
  /** The default image. */
  readonly image: string;
  /** The default requests. */
  readonly resources: { readonly cpu: string; readonly memory: string };
  /** @defaultValue `Deployment` */
  readonly kind?: 'Deployment' | 'DaemonSet';
  /** Checks the `settings` prop. Omitted: there is no such prop. */
  readonly settings?: AddonSettingsSchema<Input, Settings>;
  /** Describes one instance. It may be called many times, and must give the same answer each time. */
  build(instance: { readonly name: string; readonly namespace: string; readonly settings: Settings }): AddonParts;
}

export interface AddonPort {
  /** The port named `metrics` is the one that `serviceMonitor` scrapes. */
  readonly name: string;
  /** Where the program listens. */
  readonly port: number;
  /** @defaultValue `TCP` */
  readonly protocol?: 'TCP' | 'UDP';
  /** Puts it on the add-on's Service. */
  readonly servicePort?: number;
  /** Opens it on each node that runs a pod. */
  readonly hostPort?: number;
}

export interface AddonPermission {
  readonly apiGroups: readonly string[];
  readonly resources: readonly string[];
  readonly verbs: readonly string[];
  readonly resourceNames?: readonly string[];
}

/** The container of one instance, and what it needs. */
export interface AddonParts {
  readonly command?: readonly string[];
  readonly args?: readonly string[];
  readonly env?: readonly EnvVar[];
  readonly ports?: readonly AddonPort[];
  /** An HTTP path on the port of that name or, without a path, a TCP connection. Omitted: no probes. */
  readonly healthCheck?: { readonly port: string; readonly path?: string };
  /** Files in `/etc/addon`, by name. A change rolls the pods. */
  readonly files?: Readonly<Record<string, string>>;
  readonly volumes?: readonly Volume[];
  readonly volumeMounts?: readonly VolumeMount[];
  /** What it may do in the whole cluster. With no permissions at all, the pods get no API token. */
  readonly clusterPermissions?: readonly AddonPermission[];
  /** What it may do in its own namespace. */
  readonly namespacePermissions?: readonly AddonPermission[];
  /** Replaces fields of the hardened default. */
  readonly securityContext?: {
    readonly privileged?: boolean;
    readonly runAsUser?: number;
    readonly runAsGroup?: number;
    readonly readOnlyRootFilesystem?: boolean;
    readonly allowPrivilegeEscalation?: boolean;
    readonly capabilities?: { readonly add: readonly string[] };
  };
  readonly hostNetwork?: boolean;
  readonly hostPID?: boolean;
  /** `go` sets `GOMAXPROCS` and `GOMEMLIMIT` from the limits. */
  readonly runtime?: 'go';
  /** More objects by role, such as an IngressClass. They get the add-on's namespace, labels and patches, and cannot hold pods. */
  readonly objects?: Readonly<Record<string, KubeObject>>;
}

export interface AddonInstanceProps<Settings> extends AddonCommonProps {
  /** What the add-on's own schema takes. */
  readonly settings?: Settings;
}

/** An add-on of your own, for `renderConfig`, the `Addon` construct and the `Addon` component. */
export interface AddonDefinition<Settings = unknown> {
  readonly name: string;
  /** Its objects. Throws an `InputError` that lists everything wrong with the props. */
  render(props?: AddonInstanceProps<Settings>): RenderResult;
}
