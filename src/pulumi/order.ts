import { isRecord, valueAt } from '../kube/json';
import { podTemplateOf } from '../kube/pod-spec';
import { matchesSelector } from '../kube/selectors';
import type { KubeObject, Labels } from '../kube/types';
import { COMPONENT_LABEL } from '../kube/well-known';

const ACCESS = ['ServiceAccount', 'ClusterRole', 'Role'];
const BINDINGS = ['ClusterRoleBinding', 'RoleBinding'];
// No PersistentVolumeClaim: Pulumi may wait until it is Bound, and many are bound only once a pod uses them.
const POD_NEEDS = [...ACCESS, ...BINDINGS, 'ConfigMap', 'NetworkPolicy'];

/** For each kind, the kinds of the same component that come before it. */
const COMES_AFTER: Record<string, string[]> = {
  ClusterRoleBinding: ['ServiceAccount', 'ClusterRole'],
  RoleBinding: ['ServiceAccount', 'Role'],
  Deployment: POD_NEEDS,
  DaemonSet: POD_NEEDS,
  HorizontalPodAutoscaler: ['Deployment'],
  Gateway: ['GatewayClass'],
};

const componentOf = (object: KubeObject): unknown => valueAt(object, ['metadata', 'labels', COMPONENT_LABEL]);

// Pulumi waits for a Service's endpoints, so its pods must never be waiting for the Service.
function selects(service: KubeObject, workload: KubeObject): boolean {
  const [selector, pods] = [valueAt(service, ['spec', 'selector']), podTemplateOf(workload)];
  return isRecord(selector) && !!pods && matchesSelector(pods.labels, { matchLabels: selector as Labels });
}

function needs(object: KubeObject, other: KubeObject): boolean {
  if (other.kind === 'Namespace') return object.metadata.namespace !== undefined;
  if (object.kind === 'Service') return selects(object, other);
  return !!COMES_AFTER[object.kind]?.includes(other.kind) && componentOf(object) === componentOf(other);
}

/** The roles whose objects must be there, and ready, before this one is created. */
export function prerequisitesOf(object: KubeObject, roles: Record<string, KubeObject>): string[] {
  return Object.entries(roles).flatMap(([role, other]) => (needs(object, other) ? [role] : []));
}
