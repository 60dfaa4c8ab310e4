import type { PodSpec, Volume } from '../../kube/types';
import type { Diagnostics } from '../../kube/problems';
import { roleLabelOf } from '../../placement/cluster';
import { onlyOnControlPlane } from '../../kube/predicates';
import type { Context } from '../../workload/context';
import type { IngressGceSettings } from './schema';

type Credentials = IngressGceSettings['credentials'];
type Field = Exclude<keyof Credentials, 'type'>;

export const KEY_VARIABLE = 'GOOGLE_APPLICATION_CREDENTIALS';
export const CONFIG_FLAG = 'config-file-path';

const TYPE_OF_FIELD: Record<Field, Credentials['type']> = {
  path: 'HostFile',
  holds: 'HostFile',
  groupId: 'HostFile',
  secretName: 'Secret',
  secretKey: 'Secret',
};

export function checkCredentials({ props: { credentials }, diagnostics }: Context<IngressGceSettings>): void {
  const { type, path, holds, secretName } = credentials;
  const refuse = (id: string, field: Field, message: string): void =>
    diagnostics.error(id, ['credentials', field], message);
  for (const [field, owner] of Object.entries(TYPE_OF_FIELD) as [Field, string][]) {
    if (owner !== type && credentials[field] !== undefined)
      refuse('no-effect', field, `has no effect with type: ${type}. Remove it, or set type: ${owner}.`);
  }
  if (type === 'Secret' && !secretName)
    refuse(
      'missing-value',
      'secretName',
      "is required with type: Secret. Name the Secret that holds the service account's key.",
    );
  if (type !== 'HostFile') return;
  if (!path)
    refuse(
      'missing-value',
      'path',
      'is required with type: HostFile. Say where the file is on the control plane nodes.',
    );
  if (path?.endsWith('.conf') && !holds)
    refuse(
      'missing-value',
      'holds',
      'is required for a .conf file. Set gce.conf if it is the whole configuration, or key if a JSON key.',
    );
}

/** What lets the controller read a host file that is closed to other users. */
export function hostFileAccess({ type, groupId }: Credentials): PodSpec['securityContext'] {
  if (type !== 'HostFile') return undefined;
  // fsGroup does not apply to host files. Root needs no capability to read a file that it owns.
  return groupId === undefined
    ? { runAsNonRoot: false, runAsUser: 0, runAsGroup: 0 }
    : { supplementalGroups: [groupId] };
}

function hostFileVolume({ containers: [controller], volumes }: PodSpec): Volume | undefined {
  const files = [
    controller?.env?.find(({ name }) => name === KEY_VARIABLE)?.value,
    ...(controller?.args ?? []).map((arg) => arg.split(`--${CONFIG_FLAG}=`)[1]),
  ];
  const mounts = controller?.volumeMounts?.filter(({ mountPath }) =>
    files.some((file) => file && `${file}/`.startsWith(mountPath.replace(/\/?$/, '/'))),
  );
  return volumes?.find(({ name, hostPath }) => hostPath && mounts?.some((mount) => mount.name === name));
}

/** Judges the finished pod, because a patch can bring in a host file or take away the affinity. */
export function inspectHostFile(pod: PodSpec, { placement, cluster }: IngressGceSettings, found: Diagnostics): void {
  if (!hostFileVolume(pod)) return;
  const cause = 'the credentials are a file on the control plane nodes, and a pod on any other node would never start.';
  if (placement.controlPlane !== 'require') {
    found.error(
      'host-file-placement',
      ['placement', 'controlPlane'],
      `${cause} Set placement.controlPlane: require, or use credentials.type: Secret.`,
    );
  } else if (roleLabelOf(cluster) && !onlyOnControlPlane(pod)) {
    found.error(
      'host-file-placement',
      ['placement'],
      `${cause} Keep the node affinity, or use credentials.type: Secret.`,
    );
  }
}
