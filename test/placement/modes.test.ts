import fc from 'fast-check';
import { renderCoreDns, renderTraefik } from '../../src';
import { CONTROL_PLANE_MODES } from '../../src/placement/schema';
import { NODE_LAYOUTS } from '../support/node-layouts';
import { errorsOf, podOf, workloadsOf } from '../support/objects';

const CP = 'node-role.kubernetes.io/control-plane';
const OLD = 'node-role.kubernetes.io/master';
const REQUIRED = 'requiredDuringSchedulingIgnoredDuringExecution';

const traefik = (placement, cluster = {}, rest = {}) =>
  renderTraefik({ expose: { type: 'LoadBalancer' }, placement, cluster, ...rest });
const terms = (pod) => pod.affinity?.nodeAffinity?.[REQUIRED]?.nodeSelectorTerms;
const requiring = (...nodeSelectorTerms) => ({ nodeAffinity: { [REQUIRED]: { nodeSelectorTerms } } });
const isIn = (key, ...values) => ({ key, operator: 'In', values });

/** The scheduler's rules for taints and labels, written again so that the code under test is not its own judge. */
function admits({ labels = {}, taints = [] }: any, pod) {
  const holds = ({ key, operator, values }) =>
    ({ Exists: key in labels, DoesNotExist: !(key in labels), In: values?.includes(labels[key]) })[operator];
  return (
    taints.every((taint) =>
      pod.tolerations.some((it) => it.key === taint.key && (it.effect ?? taint.effect) === taint.effect),
    ) &&
    (terms(pod)?.some((term) => term.matchExpressions.every(holds)) ?? true)
  );
}

test.each([undefined, 'default'] as const)('with the mode %s, no pod mentions the control plane', (controlPlane) => {
  const placement = { controlPlane };
  const text = JSON.stringify([renderCoreDns({ placement, autoscaler: true }).objects, traefik(placement).objects]);
  expect(text).not.toMatch(/node-role|CriticalAddonsOnly/);
});

describe.each(NODE_LAYOUTS.filter((layout) => layout.controlPlane))('$name', ({ cluster, controlPlane: node }) => {
  test.each([
    ['default', node!.taints.length === 0, true],
    ['allow', true, true],
    ['prefer', true, true],
    ['require', true, false],
    ['avoid', false, true],
  ])('%s: control plane node %s, worker %s', (controlPlane, onControlPlane, onWorker) => {
    const dns = renderCoreDns({ name: 'dns', cluster, placement: { controlPlane } as any, autoscaler: true });
    const workloads = [...workloadsOf(dns), ...workloadsOf(traefik({ controlPlane }, cluster))];
    const verdicts = workloads.map(({ spec }) => [admits(node, spec.template.spec), admits({}, spec.template.spec)]);
    expect(verdicts).toEqual(Array(3).fill([onControlPlane, onWorker]));
  });
});

test('prefer favours the role by existence', () => {
  expect(podOf(traefik({ controlPlane: 'prefer' })).affinity.nodeAffinity).toEqual({
    preferredDuringSchedulingIgnoredDuringExecution: [
      { weight: 100, preference: { matchExpressions: [{ key: CP, operator: 'Exists' }] } },
    ],
  });
});

test.each(['eks', 'gke', 'aks'])('require is refused on %s, where allow and prefer run on workers', (distribution) => {
  expect(errorsOf(() => traefik({ controlPlane: 'require' }, { distribution }))).toEqual([
    expect.stringMatching(/^placement\.controlPlane: .*not made of Nodes\. Use allow/),
  ]);
  for (const controlPlane of ['allow', 'prefer'])
    expect(admits({}, podOf(traefik({ controlPlane }, { distribution })))).toBe(true);
});

test('require is refused with no registered control plane node, and doubted on k0s until they are counted', () => {
  const require = { controlPlane: 'require' };
  expect(errorsOf(() => traefik(require, { controlPlaneNodes: 0 }))).toEqual([
    expect.stringContaining('controlPlaneNodes is 0'),
  ]);
  expect(traefik(require, { distribution: 'k0s' }).warnings).toEqual([expect.stringContaining('--enable-worker')]);
  expect(traefik(require, { distribution: 'k0s', controlPlaneNodes: 3 }).warnings).toEqual([]);
});

test("the role joins each of the user's terms", () => {
  const affinity = requiring({ matchExpressions: [isIn('rack', 'a')] }, { matchExpressions: [isIn('rack', 'b')] });
  expect(terms(podOf(traefik({ controlPlane: 'require', affinity })))).toEqual(
    ['a', 'b'].map((rack) => ({ matchExpressions: [isIn('rack', rack), { key: CP, operator: 'Exists' }] })),
  );
});

test('selectors and tolerations add to ours', () => {
  const own = { key: 'dedicated', value: 'edge', effect: 'NoSchedule' };
  const pod = podOf(traefik({ controlPlane: 'allow', nodeSelector: { pool: 'edge' }, tolerations: [own] }));
  expect(pod.nodeSelector).toEqual({ 'kubernetes.io/os': 'linux', pool: 'edge' });
  expect(pod.tolerations).toEqual(expect.arrayContaining([own, { key: CP, operator: 'Exists' }]));
});

test.each([
  [
    'a selector that pins the value',
    { controlPlane: 'allow', nodeSelector: { [CP]: '' } },
    /^placement\.nodeSelector: pins the value/,
  ],
  [
    'an affinity that pins it',
    { controlPlane: 'allow', affinity: requiring({ matchExpressions: [isIn(CP, 'true')] }) },
    /^placement\.affinity: pins/,
  ],
  ['the old key', { controlPlane: 'allow', nodeSelector: { [OLD]: '' } }, /^placement\.nodeSelector: selects by/],
  [
    'the role without its toleration',
    { affinity: requiring({ matchExpressions: [{ key: CP, operator: 'Exists' }] }) },
    /do not tolerate/,
  ],
])('%s gets a warning', (_, placement, warning) => {
  expect(traefik(placement).warnings).toEqual([expect.stringMatching(warning)]);
});

test.each([
  [
    'a toleration without a key',
    { tolerations: [{ operator: 'Exists' }] },
    /^placement\.tolerations\[0\]\.key: .*cordoned/,
  ],
  [
    'a toleration with an empty key',
    { tolerations: [{ key: '', operator: 'Exists' }] },
    /^placement\.tolerations\[0\]\.key: /,
  ],
  ['avoid with a selector for the role', { controlPlane: 'avoid', nodeSelector: { [CP]: '' } }, /no node can match/],
  ['an empty term', { affinity: requiring({}) }, /matches no node/],
])('%s is refused', (_, placement, error) => {
  expect(errorsOf(() => traefik(placement))).toEqual([expect.stringMatching(error)]);
});

describe('spread', () => {
  const constraint = (placement, kubernetesVersion = '1.34') =>
    podOf(traefik(placement, { kubernetesVersion })).topologySpreadConstraints?.[0];

  test('is soft by default, hard on request, and can be left out', () => {
    expect(constraint({})).toMatchObject({
      topologyKey: 'kubernetes.io/hostname',
      whenUnsatisfiable: 'ScheduleAnyway',
    });
    expect(constraint({ spread: 'require' })).toMatchObject({
      whenUnsatisfiable: 'DoNotSchedule',
      nodeTaintsPolicy: 'Honor',
    });
    expect(constraint({ spread: 'none' })).toBeUndefined();
  });

  test.each([
    ['1.25', []],
    ['1.26', ['nodeTaintsPolicy']],
    ['1.27', ['nodeTaintsPolicy', 'matchLabelKeys']],
  ])('on %s uses the newer fields %j', (version, fields) => {
    expect(Object.keys(constraint({}, version)).slice(4)).toEqual(fields);
  });

  test('warns where a tainted node would count as empty, unless avoid rules it out', () => {
    const old = { kubernetesVersion: '1.25' };
    expect(traefik({ spread: 'require' }, old).warnings).toEqual([
      expect.stringMatching(/^placement\.spread: .*avoid/),
    ]);
    expect(traefik({ spread: 'require', controlPlane: 'avoid' }, old).warnings).toEqual([]);
  });
});

describe('priority', () => {
  test('DNS is critical, and ingress ranks below the control plane', () => {
    expect(podOf(renderCoreDns()).priorityClassName).toBe('system-cluster-critical');
    expect(podOf(traefik({ controlPlane: 'require' })).priorityClassName).toBeUndefined();
    const ranked = (priorityClassName) => traefik({ controlPlane: 'allow', priorityClassName });
    expect(errorsOf(() => ranked('system-node-critical'))).toEqual([
      expect.stringContaining('a higher priority than control plane pods'),
    ]);
    expect(ranked('system-cluster-critical').warnings).toEqual([
      expect.stringContaining('the same priority as control plane pods'),
    ]);
  });

  test('on GKE, a system class outside kube-system is no default, and a choice of one is warned of', () => {
    const cluster = { distribution: 'gke' } as const;
    expect(podOf(renderCoreDns({ cluster, namespace: 'dns' })).priorityClassName).toBeUndefined();
    expect(traefik({ priorityClassName: 'system-cluster-critical' }, cluster).warnings).toEqual([
      expect.stringContaining('ResourceQuota'),
    ]);
  });
});

test('whatever is asked, no pod tolerates a sick node for good, and require and avoid hold', () => {
  const key = fc.constantFrom('rack', 'pool', 'zone');
  const term = fc.record({
    matchExpressions: fc.uniqueArray(key, { minLength: 1 }).map((keys) => keys.map((it) => isIn(it, 'a'))),
  });
  const placement = fc.record(
    {
      controlPlane: fc.constantFrom(...CONTROL_PLANE_MODES),
      spread: fc.constantFrom('prefer', 'require', 'none'),
      tolerateUninitialized: fc.boolean(),
      tolerations: fc.array(key.map((it) => ({ key: it, operator: 'Exists' }))),
      affinity: fc.array(term, { minLength: 1, maxLength: 3 }).map((all) => requiring(...all)),
    },
    { requiredKeys: ['controlPlane'] },
  );
  const layout = fc.constantFrom(...NODE_LAYOUTS.filter((it) => it.controlPlane));
  const labels = { rack: 'a', pool: 'a', zone: 'a' };
  fc.assert(
    fc.property(placement, layout, (wish, { cluster, controlPlane }) => {
      const pod = podOf(traefik(JSON.parse(JSON.stringify(wish)), cluster));
      const sick = pod.tolerations.filter((it) => !it.key || it.key.startsWith('node.kubernetes.io/'));
      expect(sick.map((it) => [it.effect, it.tolerationSeconds])).toEqual(Array(2).fill(['NoExecute', 30]));
      expect(admits({ labels }, pod)).toBe(wish.controlPlane !== 'require');
      expect(admits({ labels: { ...labels, ...controlPlane!.labels } }, pod)).toBe(wish.controlPlane !== 'avoid');
    }),
    { seed: 2067, numRuns: 200 },
  );
});

test('the old toleration alone gets past the taint only where that is still the taint', () => {
  const placement = {
    affinity: requiring({ matchExpressions: [{ key: CP, operator: 'Exists' }] }),
    tolerations: [{ key: OLD, operator: 'Exists' }],
  };
  const isWarned = (cluster: object) =>
    traefik(placement, cluster).warnings.some((it) => it.includes('do not tolerate'));
  expect([isWarned({}), isWarned({ kubernetesVersion: '1.23' })]).toEqual([true, false]);
});
