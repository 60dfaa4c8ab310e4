import { supports } from '../distributions/features';
import { unlessEmpty } from '../kube/json';
import { hostPortsOf } from '../kube/pod-spec';
import type { KubeObject, Labels, PodSpec } from '../kube/types';
import { NOT_READY_KEY, UNREACHABLE_KEY } from '../kube/well-known';
import { applyPlacement } from '../placement/apply';
import { countsTaintedNodes, onlyOnControlPlane, repelsOwnReplicas } from '../placement/reach';
import { type Context, metadata, ownLabels } from './context';

export interface ControllerRecipe {
  name: string;
  selector: Labels;
  pod: PodSpec;
  podAnnotations?: Labels;
  version?: string;
  kind?: 'Deployment' | 'DaemonSet';
  /** `scaled` leaves the count out, so that an apply never undoes an autoscaler's work. Omitted: two, if two can run. */
  replicas?: number | 'scaled';
}

// Long enough for a server that exits just after its start to do so before an old pod is given up for it.
const MIN_READY_SECONDS = 5;

export function isOnePerNode(pod: PodSpec, podLabels: Labels): boolean {
  return hostPortsOf(pod).length > 0 || repelsOwnReplicas(pod, podLabels);
}

/** The most replicas that can run at once, where that is known. */
export function replicaCeiling({ props }: Context, pod: PodSpec, podLabels: Labels): number | undefined {
  return isOnePerNode(pod, podLabels) && onlyOnControlPlane(pod) ? props.cluster.controlPlaneNodes : undefined;
}

function withFailover(pod: PodSpec, tolerationSeconds: number): PodSpec {
  const own = pod.tolerations ?? [];
  const failover = [NOT_READY_KEY, UNREACHABLE_KEY]
    .filter((key) => !own.some((toleration) => toleration.key === key && toleration.effect !== 'NoSchedule'))
    .map((key) => ({ key, operator: 'Exists', effect: 'NoExecute', tolerationSeconds }));
  return { ...pod, tolerations: [...own, ...failover] };
}

/** A Deployment or DaemonSet with the add-on's placement, and a rollout that the placement cannot stall. */
export function buildController(context: Context, recipe: ControllerRecipe): KubeObject {
  const { props } = context;
  const { kind = 'Deployment', replicas, version } = recipe;
  const selector = { matchLabels: recipe.selector };
  const labels = { ...props.labels, ...ownLabels(context), ...recipe.selector };
  for (const [key, value] of Object.entries(recipe.selector)) {
    if ((props.labels?.[key] ?? value) === value || key in ownLabels(context)) continue;
    context.diagnostics.error(
      ['labels', key],
      `is in the selector of ${recipe.name}, with another value. Use another key.`,
    );
  }
  const placement = { ...props.placement, spread: props.placement.spread ?? 'prefer' };
  const pod = applyPlacement(recipe.pod, placement, props.cluster, { kind, selector });

  // A surge pod needs a place of its own. Where there may be none, an old pod has to make room first.
  const canSurge = !isOnePerNode(pod, labels) && !countsTaintedNodes(pod);
  const strategy = {
    type: 'RollingUpdate',
    rollingUpdate: canSurge ? { maxSurge: 1, maxUnavailable: 0 } : { maxSurge: 0, maxUnavailable: 1 },
  };
  const usualReplicas = replicaCeiling(context, pod, labels) === 1 ? 1 : 2;
  const isDeployment = kind === 'Deployment';

  return {
    apiVersion: 'apps/v1',
    kind,
    metadata: metadata(context, recipe.name, {
      labels: { ...recipe.selector, ...(version && { 'app.kubernetes.io/version': version.replaceAll('+', '_') }) },
    }),
    spec: {
      replicas: isDeployment && replicas !== 'scaled' ? (replicas ?? usualReplicas) : undefined,
      selector,
      minReadySeconds: MIN_READY_SECONDS,
      [isDeployment ? 'strategy' : 'updateStrategy']: strategy,
      template: {
        metadata: { labels, annotations: unlessEmpty({ ...props.podAnnotations, ...recipe.podAnnotations }) },
        spec: isDeployment ? withFailover(pod, props.failoverSeconds) : pod,
      },
    },
  };
}

/** One pod may go at a time. That lets a lone replica be drained, and keeps the last healthy one of two. */
export function buildDisruptionBudget(context: Context, name: string, selector: Labels): KubeObject {
  const canEvictUnready = supports(context.props.cluster.kubernetesVersion, 'unhealthyPodEvictionPolicy');
  return {
    apiVersion: 'policy/v1',
    kind: 'PodDisruptionBudget',
    metadata: metadata(context, name),
    spec: {
      maxUnavailable: 1,
      selector: { matchLabels: selector },
      unhealthyPodEvictionPolicy: canEvictUnready ? 'AlwaysAllow' : undefined,
    },
  };
}
