// What the model of the scheduler leaves out, where it could change a verdict.
import type { Path } from '../kube/json';
import { matchesSelector } from '../kube/selectors';
import { isCustomWorkload, TAINT_EFFECTS } from '../kube/shapes';
import type { Taint } from '../kube/types';
import { PRIORITY_CLASS, RUNTIME_CLASS, SYSTEM_PRIORITIES } from './input/admission';
import { fieldOf, type Inventory, NAMESPACE_NAME_LABEL } from './input/inventory';
import { keysOf, type Pod, type Term } from './input/pod';
import type { Workload } from './input/workloads';
import type { Competitors } from './scheduler/competitors';
import { untoleratedTaints } from './scheduler/nodes';
import { formatTaint } from './words';

export interface Uncertainty {
  reason: string;
  remedy: string;
  /** Where it is in the object. */
  path: Path;
  /** Whether it could also let in pods that the filters refuse. Most can only keep more out. */
  couldHelp?: boolean;
}

// prettier-ignore
const ATTACHED_VOLUMES = [
  'awsElasticBlockStore', 'azureDisk', 'cinder', 'gcePersistentDisk', 'iscsi', 'portworxVolume', 'rbd', 'vsphereVolume',
];
export const PER_POD_LABELS = [
  'statefulset.kubernetes.io/pod-name',
  'apps.kubernetes.io/pod-index',
  'batch.kubernetes.io/job-completion-index',
];
export const BY_HAND = 'Check this yourself, then ignore the rule not-modelled.';

const needsNamespaceLabels = ({ namespaceSelector }: Term): boolean =>
  keysOf(namespaceSelector).some((key) => key !== NAMESPACE_NAME_LABEL);

function* ofSpec({ entry, path, written }: Workload): Generator<Uncertainty> {
  const uncertainty = (field: Path, reason: string, couldHelp = false): Uncertainty => ({
    path: [...path, ...field],
    reason,
    remedy: BY_HAND,
    couldHelp,
  });
  if (isCustomWorkload(entry.object)) {
    const { apiVersion, kind } = entry.object;
    yield {
      ...uncertainty(
        [],
        `${kind} of ${apiVersion} is not a built-in kind, and its controller may change the pods`,
        true,
      ),
      path: ['kind'],
    };
  }
  if (written.schedulerName && written.schedulerName !== 'default-scheduler' && !written.nodeName) {
    yield uncertainty(['schedulerName'], `its pods go to another scheduler, ${String(written.schedulerName)}`, true);
  }
  if (fieldOf(entry, ...path, 'schedulingGates', 0)) {
    yield uncertainty(['schedulingGates'], 'its pods wait until something removes their scheduling gates');
  }
  if (fieldOf(entry, ...path, 'resourceClaims', 0))
    yield uncertainty(['resourceClaims'], 'its pods claim devices, which are not modelled');

  const volumes = written.volumes ?? [];
  const attached = volumes.findIndex((volume) => ATTACHED_VOLUMES.some((source) => volume[source]));
  if (attached >= 0) {
    yield uncertainty(
      ['volumes', attached],
      `the volume ${volumes[attached]?.name} is a disk without a claim, and may attach only on some nodes`,
    );
  }
  const gang = ['workloadRef', 'schedulingGroup'].find((field) => written[field]);
  if (gang) yield uncertainty([gang], 'its pods are scheduled as a group, which is not modelled');

  const rules = JSON.stringify([written.affinity, written.topologySpreadConstraints]);
  const perPod = PER_POD_LABELS.find((key) => rules.includes(`"${key}"`));
  if (perPod) yield uncertainty([], `it selects pods by ${perPod}, which differs from replica to replica`, true);
}

function* ofAdmission({ path, written }: Workload, inventory: Inventory): Generator<Uncertainty> {
  const runtime = String(written.runtimeClassName ?? '');
  if (runtime && !inventory.findApplied(RUNTIME_CLASS, '', runtime)) {
    yield {
      path: [...path, 'runtimeClassName'],
      reason: `the RuntimeClass ${runtime}, which can add overhead and choose nodes, is not in the snapshot`,
      remedy: 'Add runtimeclasses to the snapshot, or create the class.',
      couldHelp: true,
    };
  }
  const priority = written.priorityClassName;
  const listsClasses = inventory.lists(PRIORITY_CLASS);
  if (
    priority &&
    listsClasses &&
    !SYSTEM_PRIORITIES.has(priority) &&
    !inventory.findApplied(PRIORITY_CLASS, '', priority)
  ) {
    yield {
      path: [...path, 'priorityClassName'],
      reason: `the PriorityClass ${priority} is not among those in the snapshot, and pods are refused until it exists`,
      remedy: 'Create the class, or correct the name.',
    };
  }
}

export class Uncertainties {
  /** Anti-affinity terms, of any pod, that choose namespaces by their labels. */
  private readonly scopedTerms: Term[];
  private readonly newerTaints: { node: number; taint: Taint }[];

  constructor(
    private readonly inventory: Inventory,
    private readonly competitors: Competitors,
    running: readonly Pod[],
  ) {
    const terms = [...running, ...competitors.all].flatMap(({ antiAffinity }) =>
      antiAffinity.filter(needsNamespaceLabels),
    );
    this.newerTaints = competitors.occupancy.nodes.all.flatMap(({ taints }, node) =>
      taints.filter(({ effect }) => !TAINT_EFFECTS.includes(effect)).map((taint) => ({ node, taint })),
    );
    this.scopedTerms = [...new Map(terms.map((term) => [JSON.stringify(term), term])).values()];
  }

  about(workload: Workload): Uncertainty[] {
    return [
      ...ofSpec(workload),
      ...ofAdmission(workload, this.inventory),
      ...this.ofNamespaces(workload),
      ...this.ofNewerTaints(workload),
    ];
  }

  private ofNewerTaints({ pod, path }: Workload): Uncertainty[] {
    const { nodes } = this.competitors.occupancy;
    const met = this.newerTaints.filter(({ node }) => nodes.allowedFor(pod).isSelected[node]).map(({ taint }) => taint);
    const [taint] = untoleratedTaints(pod.spec, met);
    if (!taint) return [];
    const reason = `a node has the taint ${formatTaint(taint)}, whose effect is newer than this kube-addons`;
    return [{ path: [...path, 'tolerations'], reason, remedy: `Upgrade kube-addons. Or: ${BY_HAND}`, couldHelp: true }];
  }

  private ofNamespaces({ pod, path }: Workload): Uncertainty[] {
    const selected = [...pod.affinity, ...pod.antiAffinity].filter(needsNamespaceLabels).flatMap((term) => {
      const anywhere = { ...term, namespaceSelector: {} };
      return [...this.competitors.occupancy.pods.selectedBy(anywhere), ...this.competitors.index.selectedBy(anywhere)];
    });
    const isRepelled = this.scopedTerms.some(({ selector }) => matchesSelector(pod.labels, selector));
    const unseen = [...selected, ...(isRepelled ? [pod] : [])].find(
      (it) => !this.inventory.namespaceLabels(it.namespace),
    );
    if (!unseen) return [];
    const reason = `a pod affinity term depends on the labels of the Namespace ${unseen.namespace}, which is not in the snapshot`;
    return [{ path: [...path, 'affinity'], reason, remedy: 'Add namespaces to the snapshot.', couldHelp: true }];
  }
}
