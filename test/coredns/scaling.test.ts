import { only, workloadsOf } from '../support/objects';
import { errors, render, warnings } from './support';

const settingsOf = (autoscaler: unknown) =>
  Object.entries<string>(only(render({ autoscaler }), 'ConfigMap').data).map(([mode, json]) => [
    mode,
    JSON.parse(json),
  ]);
const step = (from: number, replicas: number) => ({ from, replicas });

test.each([
  [{}, 2],
  [{ replicas: 5 }, 5],
  [{ autoscaler: false }, 2],
  [{ autoscaler: true }, undefined],
  [{ hpa: { maxReplicas: 4 } }, undefined],
])('%j states %s replicas', (props, replicas) => {
  expect(only(render(props), 'Deployment', 'coredns').spec.replicas).toBe(replicas);
});

test('a DaemonSet has no count and no disruption budget', () => {
  const result = render({ kind: 'DaemonSet' });
  expect(only(result, 'DaemonSet').spec).not.toHaveProperty('replicas');
  expect(result.objects.map(({ kind }) => kind)).not.toContain('PodDisruptionBudget');
});

test("the autoscaler's ConfigMap holds exactly one mode", () => {
  const usual = { nodesPerReplica: 16, coresPerReplica: 256 };
  expect(settingsOf(true)).toEqual([['linear', { ...usual, min: 2 }]]);
  expect(settingsOf({ linear: { maxReplicas: 1 } })).toEqual([['linear', { ...usual, min: 1, max: 1 }]]);
  expect(settingsOf({ ladder: { cores: [step(0, 2), step(64, 3)] }, includeUnschedulableNodes: true })).toEqual([
    [
      'ladder',
      {
        coresToReplicas: [
          [0, 2],
          [64, 3],
        ],
        includeUnschedulableNodes: true,
      },
    ],
  ]);
});

test('the autoscaler is told its target, its settings and which nodes to count', () => {
  const [, autoscaler] = workloadsOf(
    render({ name: 'edge', namespace: 'dns', autoscaler: { nodeLabels: { a: 'b', c: '' } } }),
  );
  expect(autoscaler.spec.template.spec.containers[0].args).toEqual([
    '--namespace=dns',
    '--configmap=edge-autoscaler',
    '--target=Deployment/edge',
    '--nodelabels=a=b,c=',
    '--logtostderr=true',
  ]);
});

test('the autoscaler gets the same placement and guarantees', () => {
  const placement = { controlPlane: 'require', nodeSelector: { pool: 'a' }, tolerations: [{ key: 'b' }] };
  const result = render({ placement, autoscaler: { linear: { maxReplicas: 3 } }, imagePullSecrets: ['pull'] });
  const [dns, autoscaler] = workloadsOf(result).map(({ spec }) => spec.template.spec);
  for (const field of ['tolerations', 'nodeSelector', 'priorityClassName', 'imagePullSecrets']) {
    expect(autoscaler).toHaveProperty(field, dns[field]);
  }
  expect(autoscaler.securityContext).toEqual({ ...dns.securityContext, sysctls: undefined });
  expect(autoscaler.affinity.nodeAffinity).toEqual(dns.affinity.nodeAffinity);
  const amounts = { cpu: '20m', memory: '64Mi' };
  expect(autoscaler.containers[0].resources).toEqual({ requests: amounts, limits: amounts });
});

describe('replicas that the placement has no room for', () => {
  const apart = { topologyKey: 'kubernetes.io/hostname', labelSelector: { matchLabels: { 'k8s-app': 'kube-dns' } } };
  const affinity = { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [apart] } };
  const onThree = { cluster: { controlPlaneNodes: 3 }, placement: { controlPlane: 'require', affinity } };

  test.each([
    [{ autoscaler: true, placement: { controlPlane: 'require' } }, 'autoscaler.linear.maxReplicas: is not set'],
    [{ autoscaler: true, placement: { nodeSelector: { a: 'b' } } }, 'autoscaler.linear.maxReplicas: is not set'],
    [{ ...onThree, autoscaler: { linear: { maxReplicas: 4 } } }, 'autoscaler.linear.maxReplicas: lets autoscaling ask'],
    [
      { ...onThree, autoscaler: { ladder: { nodes: [step(0, 2), step(9, 4)] } } },
      'autoscaler.ladder: lets autoscaling ask',
    ],
    [{ ...onThree, hpa: { maxReplicas: 4 } }, 'hpa.maxReplicas: lets autoscaling ask'],
    [{ placement: { affinity }, hpa: { maxReplicas: 4 } }, 'hpa.maxReplicas: each pod needs a node of its own'],
  ])('case %# gets a warning', (props, message) => expect(warnings(props)).toEqual([expect.stringContaining(message)]));

  test.each([
    { autoscaler: true },
    { autoscaler: true, placement: { controlPlane: 'prefer' } },
    { ...onThree, autoscaler: { linear: { maxReplicas: 3 } } },
  ])('case %# gets none', (props) => expect(warnings(props)).toEqual([]));

  test('a fixed number is refused', () => {
    expect(errors({ ...onThree, replicas: 4 })).toEqual([expect.stringContaining('4 replicas cannot all run')]);
  });
});

test.each([
  [{ autoscaler: true, replicas: 2 }, 'replicas: cannot be used with autoscaler, because both decide'],
  [{ autoscaler: true, hpa: { maxReplicas: 3 } }, 'hpa: cannot be used with autoscaler, because both decide'],
  [{ autoscaler: true, kind: 'DaemonSet' }, 'autoscaler: cannot be used with kind: DaemonSet, because both decide'],
  [{ autoscaler: { linear: { minReplicas: 3, maxReplicas: 2 } } }, '2 is below minReplicas, 3'],
  [{ autoscaler: { linear: {}, ladder: { nodes: [step(0, 1)] } } }, 'has both linear and ladder'],
  [{ autoscaler: { ladder: {} } }, 'has no steps'],
  [{ autoscaler: { ladder: { nodes: [step(0, 0)] } } }, 'Use at least 1'],
  [{ autoscaler: { ladder: { nodes: [step(1, 1), step(1, 2)] } } }, 'two steps with the same from'],
  [{ autoscaler: true, selector: { 'app.kubernetes.io/name': 'coredns' } }, "also selects the autoscaler's pod"],
  [{ autoscaler: true, selector: { app: 'dns' }, labels: { app: 'dns' } }, "also selects the autoscaler's pod"],
])('%j is refused', (props, message) => expect(errors(props)).toEqual([expect.stringContaining(message)]));
