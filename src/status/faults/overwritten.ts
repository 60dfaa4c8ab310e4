import { detectDistribution } from '../../distributions/detect';
import { DISTRIBUTIONS } from '../../distributions/table';
import { valueAt } from '../../kube/json';
import { isOurs } from '../../kube/ownership';
import type { KubeObject } from '../../kube/types';
import { INSTANCE_LABEL, MANAGED_BY_LABEL } from '../../kube/well-known';
import { isGenerated, isWorkload, itemsAt, textAt } from '../running';
import { APPLY, type Fault } from './fault';

/** The field managers with which distributions and Helm write their own add-ons. */
const INSTALLERS = /^(?:kubeadm|kops|channels|deploy@|k0s|talos|eks|helm)/;

/** The managers of an object, the latest first. */
function writesTo(object: KubeObject): Record<string, unknown>[] {
  return itemsAt(object, 'metadata', 'managedFields')
    .filter((entry) => !entry.subresource)
    .sort((a, b) => String(b.time).localeCompare(String(a.time)));
}

export const ownsOurLabel = (entry: unknown): boolean =>
  valueAt(entry, ['fieldsV1', 'f:metadata', 'f:labels', `f:${MANAGED_BY_LABEL}`]) !== undefined;

/** An installer that merges leaves our labels in place. It shows as a later writer of the containers. */
function laterInstaller(workload: KubeObject): string | undefined {
  const writes = writesTo(workload);
  const ourTime = String(writes.find(ownsOurLabel)?.time);
  const later = writes.filter(
    (entry) =>
      String(entry.time) > ourTime && valueAt(entry, ['fieldsV1', 'f:spec', 'f:template', 'f:spec', 'f:containers']),
  );
  return later.map((entry) => textAt(entry, 'manager') ?? '').find((manager) => INSTALLERS.test(manager));
}

/** Workloads that were ours and are someone else's again. Where the labels are gone, the objects around them still tell. */
export function overwrittenWorkloads(objects: readonly KubeObject[]): Fault[] {
  const distribution = detectDistribution(objects);
  const advice = distribution && DISTRIBUTIONS[distribution].takeoverAdvice;
  const ours = objects.filter(isGenerated);
  const hadOurs = ({ metadata }: KubeObject): boolean =>
    ours.some(
      (it) => it.metadata.namespace === metadata.namespace && it.metadata.labels?.[INSTANCE_LABEL] === metadata.name,
    );
  return objects.filter(isWorkload).flatMap((object): Fault | [] => {
    const installer = isOurs(object) ? laterInstaller(object) : undefined;
    if (isOurs(object) ? !installer : !hadOurs(object)) return [];
    return {
      rule: 'overwritten',
      severity: 'error',
      object,
      message: `${installer ?? 'The distribution or another tool'} has put its own version back in place of ours.`,
      remedy: `${advice || 'Switch off the tool that installs it.'} Then apply again.`,
      commands: [APPLY],
    };
  });
}
