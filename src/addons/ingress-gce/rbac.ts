import { clusterWideName, type Context, type Roles } from '../../workload/context';
import { buildGrant, rule, watch } from '../../workload/rbac';

/**
 * The controller always keeps the cluster's ID here. Its Leases stay here too, under upstream's names, so that a copy
 * in another namespace waits its turn instead of fighting over the same load balancers.
 */
export const STATE_NAMESPACE = 'kube-system';
export const INGRESS_LEASE = 'ingress-gce-lock';
// The last guards the instance group controller.
const LEASES = [INGRESS_LEASE, 'ingress-gce-neg-lock', 'l4-lb-controller-gce-lock'];

const OWN_CRDS = [
  'backendconfigs.cloud.google.com',
  'frontendconfigs.networking.gke.io',
  'servicenetworkendpointgroups.networking.gke.io',
];

// RBAC cannot limit create to a name.
const createAndKeep = (apiGroup: string, resource: string, names: string[]) => [
  rule(apiGroup, [resource], ['create']),
  rule(apiGroup, [resource], ['get', 'update'], names),
];

const CLUSTER_RULES = [
  watch('', ['nodes', 'pods', 'services']),
  rule('', ['secrets', 'services'], ['get']),
  rule('', ['namespaces'], ['get'], [STATE_NAMESPACE]),
  // Annotations and finalizers are written through the status too.
  rule('', ['pods/status', 'services/status'], ['patch']),
  rule('', ['events'], ['create', 'patch']),
  watch('discovery.k8s.io', ['endpointslices']),
  watch('networking.k8s.io', ['ingresses']),
  rule('networking.k8s.io', ['ingresses/status'], ['patch']),
  ...createAndKeep('apiextensions.k8s.io', 'customresourcedefinitions', OWN_CRDS),
  watch('cloud.google.com', ['backendconfigs']),
  watch('networking.gke.io', ['frontendconfigs', 'servicenetworkendpointgroups']),
  rule('networking.gke.io', ['servicenetworkendpointgroups'], ['create', 'update', 'patch', 'delete']),
];

const STATE_RULES = [
  ...createAndKeep('', 'configmaps', ['ingress-uid']),
  ...createAndKeep('coordination.k8s.io', 'leases', LEASES),
];

/** What the Ingress, NEG and instance group controllers call, which is much less than upstream's example grants. */
export function buildRbac(context: Context, serviceAccountName: string): Roles {
  const grant = { name: clusterWideName(context, context.name), serviceAccountName };
  const cluster = buildGrant(context, { ...grant, rules: CLUSTER_RULES });
  const state = buildGrant(context, { ...grant, namespace: STATE_NAMESPACE, rules: STATE_RULES });
  return {
    clusterRole: cluster.role,
    clusterRoleBinding: cluster.binding,
    role: state.role,
    roleBinding: state.binding,
  };
}
