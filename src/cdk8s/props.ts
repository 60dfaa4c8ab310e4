// The renderers' props, widened to take cdk8s and cdk8s-plus values. Only their shapes are named, so any version fits.
import type { Size } from 'cdk8s';
import type { IConstruct } from 'constructs';
import type * as plain from '../schema/props';

/** A cdk8s-plus Secret, ConfigMap, ServiceAccount or Namespace, new or imported by name, or an `ApiObject` of such a kind. */
export interface ObjectReference extends IConstruct {
  readonly kind: string;
  readonly name: string;
}

/** A cdk8s-plus Deployment or other workload, or `Pods`. */
export interface PodSelection extends IConstruct {
  toPodSelectorConfig(): { readonly labelSelector: object; readonly namespaces?: { readonly names?: string[] } };
}

export interface ResourceAmounts {
  /** Cores, such as `250m`, `1` or a cdk8s-plus `Cpu`. */
  readonly cpu?: string | number | { readonly amount: string };
  /** Bytes, such as `256Mi` or a `Size`. */
  readonly memory?: string | number | Size;
  /** Bytes of local disk, such as `1Gi` or a `Size`. */
  readonly 'ephemeral-storage'?: string | number | Size;
}

export interface ResourcesProps extends Omit<plain.ResourcesProps, 'requests' | 'limits'> {
  /** What is reserved. Omitted: the add-on's default, or the limit if guaranteed. */
  readonly requests?: ResourceAmounts;
  /** The cap. Omitted: as much memory as is reserved, and CPU too if guaranteed. */
  readonly limits?: ResourceAmounts;
}

/** The props of every construct that take cdk8s values. */
export interface AddonProps {
  /** CPU and memory of the add-on's main container. Omitted: the add-on's defaults. */
  readonly resources?: ResourcesProps;
  /** Secrets in the add-on's namespace for pulling its images. Omitted: none. */
  readonly imagePullSecrets?: readonly (string | ObjectReference)[];
  /** The account that the pods run as. Given a ServiceAccount, only its roles are added. Omitted: the add-on's own. */
  readonly serviceAccount?: plain.ServiceAccountProps | ObjectReference;
}

export interface DnsAutoscalerProps extends Omit<plain.DnsAutoscalerProps, 'resources'> {
  /** CPU and memory of the autoscaler. Omitted: its defaults. */
  readonly resources?: ResourcesProps;
}

export interface CoreDnsProps
  extends AddonProps, Omit<plain.CoreDnsProps, keyof AddonProps | 'namespace' | 'autoscaler' | 'files'> {
  /** Omitted: the distribution's, whatever the chart's is. */
  readonly namespace?: string | ObjectReference;
  /** Scale with the size of the cluster. Omitted: a fixed number of pods. */
  readonly autoscaler?: boolean | DnsAutoscalerProps;
  /** Files beside the Corefile, by name: their text, or the ConfigMap that holds them. Omitted: none. */
  readonly files?: Readonly<Record<string, string | { readonly configMap: string | ObjectReference }>>;
}

export interface TlsProps extends Omit<plain.TlsProps, 'secretName'> {
  /** The Secret in Traefik's namespace with the default certificate. Omitted: a self-signed one. */
  readonly secretName?: string | ObjectReference;
}

export interface TraefikProps
  extends AddonProps, Omit<plain.TraefikProps, keyof AddonProps | 'namespace' | 'watchNamespaces' | 'tls'> {
  /** The only namespaces whose routes are served. Omitted: all of them. */
  readonly watchNamespaces?: readonly (string | ObjectReference)[];
  /** Omitted: the chart's namespace or, if it has none, a new one with the add-on's name. */
  readonly namespace?: string | ObjectReference;
  /** How HTTPS is served. */
  readonly tls?: TlsProps;
}

export interface GceCredentialsProps extends Omit<plain.GceCredentialsProps, 'secretName'> {
  /** Required for `Secret`: the Secret in the add-on's namespace that holds the key. */
  readonly secretName?: string | ObjectReference;
}

export interface DefaultBackendProps extends Omit<plain.DefaultBackendProps, 'resources'> {
  /** CPU and memory of the default backend. Omitted: its defaults. */
  readonly resources?: ResourcesProps;
}

export interface IngressGceProps
  extends AddonProps, Omit<plain.IngressGceProps, keyof AddonProps | 'namespace' | 'credentials' | 'defaultBackend'> {
  /** Omitted: the chart's namespace or, if it has none, a new one with the add-on's name. */
  readonly namespace?: string | ObjectReference;
  /** How the controller signs in to Google Cloud. */
  readonly credentials: GceCredentialsProps;
  /** Answers requests that match no rule, and has the same placement. */
  readonly defaultBackend: DefaultBackendProps;
}

export interface AddonInstanceProps<Settings>
  extends AddonProps, Omit<plain.AddonCommonProps, keyof AddonProps | 'namespace'> {
  /** Omitted: the chart's namespace or, if it has none, a new one with the add-on's name. */
  readonly namespace?: string | ObjectReference;
  /** What the add-on's own schema takes. */
  readonly settings?: Settings;
}
