import { isAtLeast } from '../../kube/version';
import type { Context } from '../../workload/context';
import { CONFIG_FLAG } from './credentials';
import { BACKEND_PORT_NAME, defaultBackendName } from './default-backend';
import { INGRESS_LEASE, STATE_NAMESPACE } from './rbac';
import type { IngressGceSettings } from './schema';

/** Each of these makes the controller use a further custom resource. */
const NEEDS_PERMISSIONS = new Map([
  ['enable-psc', 'serviceattachments'],
  ['enable-neg-binding', 'networkendpointgroupbindings'],
  ['enable-firewall-cr', 'gcpfirewalls'],
  ['enable-multi-networking', 'networks and gkenetworkparamsets'],
  ['enable-multi-subnet-cluster-phase1', 'nodetopologies'],
  ['enable-multi-project-mode', 'providerconfigs'],
  ['manage-l4lb-logging', 'l4lbconfigs (configmaps in 1.37)'],
]);

const PROP_OF_FLAG = new Map([
  ['v', 'verbosity'],
  ['healthz-port', 'healthPort'],
  [CONFIG_FLAG, 'credentials'],
]);

function checkExtraArgs({ props, diagnostics }: Context<IngressGceSettings>, ours: object): void {
  props.extraArgs?.forEach((arg, index) => {
    const path = ['extraArgs', index];
    const [name = '', value = 'true'] = arg.slice(2).split('=');
    const isOn = !/^(?:0|f|false)$/i.test(value);
    if (Object.hasOwn(ours, name)) {
      diagnostics.error(
        'conflicting-props',
        path,
        `--${name} is already set by kube-addons. Use ${PROP_OF_FLAG.get(name) ?? 'patch'}.`,
      );
    } else if (name === 'gate-l4-by-lock' && !isOn) {
      diagnostics.error(
        'invalid-value',
        path,
        'the controller exits if this is off while leader election is on. Remove it.',
      );
    } else if (isOn && NEEDS_PERMISSIONS.has(name) && !props.patch?.clusterRole) {
      diagnostics.warn(
        'missing-permissions',
        path,
        `--${name} needs permissions on ${NEEDS_PERMISSIONS.get(name)}, which we do not grant. ` +
          'Add them with patch.clusterRole.',
      );
    }
  });
}

/** The command line: our flags, then the user's. By default, one process runs all three controllers that Ingress needs. */
export function controllerArgs(context: Context<IngressGceSettings>, configPath: string, version?: string): string[] {
  const { namespace, props } = context;
  const flags = {
    [CONFIG_FLAG]: configPath,
    'default-backend-service': `${namespace}/${defaultBackendName(context)}`,
    'default-backend-service-port': BACKEND_PORT_NAME,
    'healthz-port': props.healthPort,
    'leader-elect': true,
    'lock-object-namespace': STATE_NAMESPACE,
    'lock-object-name': INGRESS_LEASE,
    // Without finalizers, an Ingress deleted while no controller runs can leave its load balancer behind.
    'enable-finalizer-add': true,
    'enable-finalizer-remove': true,
    'enable-v2-frontend-namer': true,
    // Later releases have it on, and are about to drop the flag.
    ...(version && !isAtLeast(version, '1.37.0') && { 'enable-frontend-config': true }),
    v: props.verbosity,
  };
  checkExtraArgs(context, flags);
  return [...Object.entries(flags).map(([name, value]) => `--${name}=${value}`), ...(props.extraArgs ?? [])];
}
