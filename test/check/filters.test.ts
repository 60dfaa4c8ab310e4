import { CONTROL_PLANE_KEY, ZONE_LABEL } from '../../src/kube/well-known';
import {
  apart,
  check,
  controlPlane,
  daemonSet,
  deployment,
  near,
  node,
  object,
  onPort,
  REQUIRED,
  requesting,
  running,
  spread,
  template,
  term,
  TOLERATES_CONTROL_PLANE,
  workers,
  workload,
} from './support';

const eligible = (pod: object, snapshot: object[]) => check(workload('app', 1, pod), snapshot).first.eligibleNodes;
const zoned = (...zones: string[]) =>
  zones.map((zone, index) => node(`w${index + 1}`, { labels: { [ZONE_LABEL]: zone } }));

describe('each filter names itself', () => {
  const other = (pod: object) => [node('w1'), running('other', 'w1', pod)];
  const nodeAffinity = {
    [REQUIRED]: { nodeSelectorTerms: [{ matchExpressions: [{ key: 'disk', operator: 'Exists' }] }] },
  };
  test.each<[string, object, object[], string]>([
    ['untolerated-taint', {}, [controlPlane('cp1')], `${CONTROL_PLANE_KEY}:NoSchedule`],
    ['cordoned-node', {}, [node('w1', { unschedulable: true })], 'cordoned (w1)'],
    ['node-name', { nodeName: 'gone' }, workers(1), 'not named gone'],
    ['node-selector', { nodeSelector: { [CONTROL_PLANE_KEY]: 'true' } }, [controlPlane('cp1')], 'control-plane="true"'],
    ['node-affinity', { affinity: { nodeAffinity } }, workers(1), 'on disk'],
    [
      'insufficient-resources',
      requesting({ cpu: 1 }),
      other(requesting({ cpu: 1.5 })),
      'cpu (a pod needs 1; at most 500m is free)',
    ],
    ['insufficient-resources', {}, [node('w1', { allocatable: { pods: '1' } }), running('other', 'w1')], 'pod slots'],
    ['host-port-conflict', onPort(80), other(onPort(80)), '80/TCP is held by default/other-w1'],
    ['pod-anti-affinity', {}, other(apart(term('app'))), 'anti-affinity of running pods'],
    ['pod-affinity', near(term('db')), workers(1), 'pod affinity over kubernetes.io/hostname'],
    ['topology-spread', { topologySpreadConstraints: [spread('app', ZONE_LABEL)] }, workers(1), ZONE_LABEL],
  ])('%s', (rule, pod, snapshot, cause) => {
    const { outcomes, findings, first, passed } = check(workload('app', 1, pod), snapshot);
    expect([outcomes, first.eligibleNodes, passed]).toEqual([['does-not-fit 0/1'], [], false]);
    expect(findings).toMatchObject([{ rule, severity: 'error', message: expect.stringContaining(cause) }]);
    expect(first.groups).toEqual([{ eligible: 0, refusedBy: rule }]);
  });

  test.each<[string, object]>([
    ['insufficient-resources', requesting({ memory: '3Gi' })],
    ['host-port-conflict', onPort(80)],
    ['pod-anti-affinity', apart(term('app'))],
    ['topology-spread', { topologySpreadConstraints: [spread('app')] }],
  ])('%s, when it stops a later replica', (rule, pod) => {
    const { outcomes, findings } = check(workload('app', 3, pod), [controlPlane('cp1'), ...workers(2)]);
    expect(outcomes).toEqual(['does-not-fit 2/3']);
    expect(findings).toMatchObject([
      { rule, message: expect.stringMatching(/^At most 2 of its 3 pods.*: 2 nodes .*1 node with the taint/) },
    ]);
  });
});

describe('requests', () => {
  const container = (cpu: unknown, more = {}) => ({ name: 'c', resources: { requests: { cpu } }, ...more });
  const sidecar = (cpu: string) => container(cpu, { restartPolicy: 'Always' });
  const fitsExactly = (pod: object, millis: number, extra: object[] = []) =>
    expect(
      eligible(pod, [
        node('enough', { allocatable: { cpu: `${millis}m` } }),
        node('short', { allocatable: { cpu: `${millis - 1}m` } }),
        ...extra,
      ]),
    ).toEqual(['enough']);

  test.each([0.5, '.5', '500m', '5e-1', '500000u', '499000001n', '0.0005k'])('the spelling %p', (cpu) =>
    fitsExactly({ containers: [container(cpu)] }, 500),
  );
  test('a limit stands in for a missing request only', () =>
    fitsExactly(
      {
        containers: [
          { resources: { limits: { cpu: 1 } } },
          { resources: { requests: { cpu: 0 }, limits: { cpu: 4 } } },
        ],
      },
      1000,
    ));
  test('an init container runs alone', () =>
    fitsExactly({ initContainers: [container('700m')], containers: [container('300m'), container('200m')] }, 700));
  test('a sidecar stays', () =>
    fitsExactly({ initContainers: [sidecar('100m')], containers: [container('300m')] }, 400));
  test('an init container meets only earlier sidecars', () =>
    fitsExactly(
      { initContainers: [sidecar('100m'), container('900m'), sidecar('50m')], containers: [container('300m')] },
      1000,
    ));
  test('overhead', () => fitsExactly({ overhead: { cpu: '250m' }, containers: [container('250m')] }, 500));
  test('pod-level requests and limits', () => {
    fitsExactly({ resources: { requests: { cpu: 1 } }, containers: [container('100m')] }, 1000);
    fitsExactly({ resources: { limits: { cpu: 1 } }, containers: [container('100m')] }, 100);
    fitsExactly({ resources: { limits: { cpu: 1 } } }, 1000);
  });
  test('a LimitRange fills in defaults', () =>
    fitsExactly({}, 200, [
      object('v1', 'LimitRange', 'l', {
        spec: { limits: [{ type: 'Container', default: { cpu: 1 }, defaultRequest: { cpu: '200m' } }] },
      }),
    ]));
  test('a RuntimeClass adds its overhead', () =>
    fitsExactly({ runtimeClassName: 'vm', containers: [container('100m')] }, 350, [
      object('node.k8s.io/v1', 'RuntimeClass', 'vm', { overhead: { podFixed: { cpu: '250m' } } }),
    ]));
  test('a pod that asks for no CPU fits a node that is overcommitted on it', () =>
    expect(eligible({}, [node('w1'), running('other', 'w1', requesting({ cpu: 3 }))])).toEqual(['w1']));
});

describe('kinds', () => {
  const pod = template('app', onPort(80));
  test.each([
    [object('v1', 'Pod', 'app', { spec: pod.spec }), 'fits 1/1'],
    [object('v1', 'PodTemplate', 'app', { template: pod }), 'fits 0/0'],
    [
      object('v1', 'ReplicationController', 'app', { spec: { replicas: 3, selector: { app: 'app' }, template: pod } }),
      'does-not-fit 2/3',
    ],
    [object('apps/v1', 'ReplicaSet', 'app', { spec: { template: pod } }), 'fits 1/1'],
    [object('batch/v1', 'Job', 'app', { spec: { parallelism: 5, completions: 2, template: pod } }), 'fits 2/2'],
    [
      object('batch/v1', 'CronJob', 'app', { spec: { jobTemplate: { spec: { parallelism: 3, template: pod } } } }),
      'does-not-fit 2/3',
    ],
    [object('argoproj.io/v1alpha1', 'Rollout', 'app', { spec: { replicas: 2, template: pod } }), 'unknown 0/2'],
  ])('kind %#', (manifest, outcome) => expect(check(manifest, workers(2)).outcomes).toEqual([outcome]));

  test('a DaemonSet tolerates cordons and pressure, but not the control plane', () => {
    const tainted = (name: string) =>
      node(name, { taints: [{ key: `node.kubernetes.io/${name}`, effect: 'NoSchedule' }] });
    const nodes = [
      controlPlane('cp1'),
      node('cordoned', { unschedulable: true }),
      tainted('disk-pressure'),
      tainted('network-unavailable'),
    ];
    expect(check(daemonSet('app'), nodes).first).toMatchObject({
      replicas: 2,
      verdict: 'fits',
      eligibleNodes: ['cordoned', 'disk-pressure'],
    });
    expect(check(daemonSet('app', { hostNetwork: true }), nodes).outcomes).toEqual(['fits 3/3']);
  });

  test('a DaemonSet falls short on a full node, and with no node at all', () => {
    const short = check(daemonSet('app', onPort(80)), [...workers(2), running('other', 'w1', onPort(80))]);
    expect(short).toMatchObject({ outcomes: ['does-not-fit 1/2'], rules: ['host-port-conflict'] });
    expect(short.findings[0]!.message).toContain('held by default/other-w1');
    expect(check(daemonSet('app'), [controlPlane('cp1')])).toMatchObject({
      outcomes: ['does-not-fit 0/0'],
      rules: ['untolerated-taint'],
    });
  });

  test('a pod that names its node meets only the kubelet', () => {
    const pod = { nodeName: 'cp1', ...near(term('nobody')) };
    expect(eligible(pod, [controlPlane('cp1', { unschedulable: true }), node('w1')])).toEqual(['cp1']);
    expect(eligible(pod, [node('cp1', { taints: [{ key: 'k', effect: 'NoExecute' }] })])).toEqual([]);
  });

  test('a count that is left out is the live one, or the autoscaler’s least', () => {
    const autoscaler = object('autoscaling/v2', 'HorizontalPodAutoscaler', 'app', {
      spec: { minReplicas: 3, scaleTargetRef: { kind: 'Deployment', name: 'app' } },
    });
    expect(check(deployment('app'), [...workers(2), deployment('app', 4)]).first.replicas).toBe(4);
    expect(check([deployment('app'), autoscaler], workers(2)).first.replicas).toBe(3);
  });
});

describe('pods in the snapshot', () => {
  const beside = (pod: object) =>
    check(deployment('app', 1, onPort(80), { strategy: { type: 'Recreate' } }), [node('w1'), pod]).outcomes[0];

  test('those of the workload itself give way, and no others', () => {
    expect(beside(running('app', 'w1', onPort(80)))).toBe('fits 1/1');
    expect(beside(running('app-two', 'w1', onPort(80)))).toBe('does-not-fit 0/1');
    expect(beside(running('app', 'w1', onPort(80), { namespace: 'elsewhere' }))).toBe('does-not-fit 0/1');
    expect(beside(running('app', 'w1', onPort(80), { ownerReferences: [{ kind: 'DaemonSet', name: 'app' }] }))).toBe(
      'does-not-fit 0/1',
    );
  });

  test('finished pods hold nothing, and terminating ones still do', () => {
    expect(beside(running('other', 'w1', onPort(80), { status: { phase: 'Succeeded' } }))).toBe('fits 1/1');
    expect(beside(running('other', 'w1', onPort(80), { deletionTimestamp: '2026-01-01T00:00:00Z' }))).toBe(
      'does-not-fit 0/1',
    );
  });

  test('a Pending pod competes only if it could get a node', () => {
    expect(beside(running('other', undefined, onPort(80)))).toBe('does-not-fit 0/1');
    expect(beside(running('other', undefined, { ...onPort(80), nodeSelector: { no: 'where' } }))).toBe('fits 1/1');
  });

  test('ports clash by number, protocol and address', () => {
    expect(beside(running('other', 'w1', onPort(80, { protocol: 'UDP' })))).toBe('fits 1/1');
    expect(beside(running('other', 'w1', onPort(80, { hostIP: '10.0.0.1' })))).toBe('does-not-fit 0/1');
  });
});

describe('spread', () => {
  const twoOn = (nodes: object[], more = {}) =>
    check(workload('app', 2, { topologySpreadConstraints: [spread('app', undefined, more)] }), nodes).outcomes[0];

  test('a tainted node is an empty domain unless taints are honoured, which needs 1.26', () => {
    expect(twoOn([controlPlane('cp1'), node('w1')])).toBe('does-not-fit 1/2');
    expect(twoOn([controlPlane('cp1'), node('w1')], { nodeTaintsPolicy: 'Honor' })).toBe('fits 2/2');
    const old = { version: 'v1.25.3' };
    expect(twoOn([controlPlane('cp1', old), node('w1', old)], { nodeTaintsPolicy: 'Honor' })).toBe('does-not-fit 1/2');
  });

  test.each([2, 6, 9, 20])('%i replicas over zones and nodes', (replicas) => {
    const pod = { topologySpreadConstraints: [spread('app', ZONE_LABEL), spread('app')] };
    expect(check(workload('app', replicas, pod), zoned(...'aabbcc')).first.verdict).toBe('fits');
  });

  test('an uneven zone holds the others back', () => {
    const pod = { ...onPort(80), topologySpreadConstraints: [spread('app', ZONE_LABEL)] };
    expect(check(workload('app', 5, pod), zoned(...'abbbb')).outcomes).toEqual(['does-not-fit 3/5']);
  });
});

describe('workloads in one input', () => {
  const cpu = (name: string, replicas: number, amount: string) => workload(name, replicas, requesting({ cpu: amount }));

  test('cannot both have one port or the same room', () => {
    const ports = check([workload('a', 1, onPort(80)), workload('b', 1, onPort(80))], workers(1));
    expect(ports.outcomes).toEqual(['does-not-fit 0/1', 'does-not-fit 0/1']);
    expect(ports.findings[0]).toMatchObject({
      rule: 'host-port-conflict',
      message: expect.stringContaining('StatefulSet default/b'),
    });
    expect(
      check(
        ['a', 'b', 'c'].map((name) => cpu(name, 1, '1200m')),
        workers(2),
      ).findings,
    ).toMatchObject([
      { rule: 'insufficient-resources', otherObjects: ['StatefulSet default/b', 'StatefulSet default/c'] },
    ]);
  });

  test('share ports and room when there is enough in every order', () => {
    expect(check([workload('a', 2, onPort(80)), workload('b', 1, onPort(80))], workers(3)).outcomes).toEqual([
      'fits 2/2',
      'fits 1/1',
    ]);
    expect(check([cpu('a', 2, '500m'), cpu('b', 2, '500m')], workers(1)).outcomes).toEqual(['fits 2/2', 'fits 2/2']);
    expect(check([cpu('a', 80, '100m'), cpu('b', 30, '300m')], workers(10)).outcomes).toEqual([
      'fits 80/80',
      'fits 30/30',
    ]);
  });

  test('are unknown where small pods can leave no node for a large one', () => {
    const { outcomes, rules, passed } = check([cpu('small', 2, '600m'), cpu('large', 1, '1500m')], workers(2));
    expect([outcomes, rules, passed]).toEqual([['fits 2/2', 'unknown 0/1'], ['order-dependent'], false]);
  });

  test('satisfy each other’s affinity', () => {
    const cache = workload('cache', 3, apart(term('cache')));
    const web = workload('web', 3, { affinity: { ...near(term('cache')).affinity, ...apart(term('web')).affinity } });
    expect(check([web, cache], workers(5)).outcomes).toEqual(['fits 3/3', 'fits 3/3']);
    expect(check([workload('a', 1, near(term('b'))), workload('b', 1, near(term('a')))], workers(2)).outcomes).toEqual([
      'unknown 0/1',
      'unknown 0/1',
    ]);
  });

  test('do not compete across separate nodes', () => {
    const onControlPlane = { ...onPort(80), ...TOLERATES_CONTROL_PLANE, nodeSelector: { [CONTROL_PLANE_KEY]: '' } };
    expect(
      check([workload('a', 1, onControlPlane), workload('b', 1, onPort(80))], [controlPlane('cp1'), node('w1')])
        .outcomes,
    ).toEqual(['fits 1/1', 'fits 1/1']);
  });
});

describe('autoscalers and owners', () => {
  const proportional = (...args: string[]) =>
    deployment('scaler', 1, {
      containers: [{ name: 'main', command: ['/scaler', '--namespace=default', '--target=deployment/app', ...args] }],
    });
  const replicasUnder = (parameters: object, nodes = workers(5)) =>
    check(deployment('app'), [...nodes, proportional(`--default-params=${JSON.stringify(parameters)}`)]).first.replicas;

  test('a proportional autoscaler sets the count from the nodes', () => {
    expect(replicasUnder({ linear: { nodesPerReplica: 2 } })).toBe(3);
    expect(replicasUnder({ linear: { nodesPerReplica: 16, coresPerReplica: 1, max: 7 } })).toBe(7);
    expect(replicasUnder({ linear: { nodesPerReplica: 16, preventSinglePointFailure: true } })).toBe(2);
    expect(
      replicasUnder({
        ladder: {
          nodesToReplicas: [
            [1, 1],
            [5, 4],
            [6, 9],
          ],
        },
      }),
    ).toBe(4);
    expect(replicasUnder({ linear: 'broken' })).toBe(1);
  });

  test('pods and ReplicaSets are left to owners that are given beside them', () => {
    const owned = (kind: string, name: string) => ({ ownerReferences: [{ kind, name }] });
    const replicaSet = workload('web-abc12', 1, onPort(81), { kind: 'ReplicaSet' });
    const all = [
      daemonSet('agent', onPort(80)),
      running('agent', 'w1', onPort(80), owned('DaemonSet', 'agent')),
      deployment('web', 1, onPort(81), { strategy: { type: 'Recreate' } }),
      { ...replicaSet, metadata: { ...replicaSet.metadata, ...owned('Deployment', 'web') } },
      running('web', 'w1', onPort(81)),
    ];
    expect(check(all, workers(1))).toMatchObject({ outcomes: ['fits 1/1', 'fits 1/1'], rules: [] });
    expect(check(all, [node('w1'), ...all]).rules).toEqual([]);
  });
});

describe('preemption', () => {
  const large = requesting({ cpu: 2 });
  const critical = { ...large, priorityClassName: 'system-node-critical' };
  const full = [...workers(2), running('other', 'w1', large)];

  test('a DaemonSet gets onto a full node with a priority, and is told so without one', () => {
    expect(check(daemonSet('app', critical), full)).toMatchObject({ outcomes: ['fits 2/2'], rules: [] });
    expect(check(daemonSet('app', large), full).findings).toMatchObject([
      { rule: 'insufficient-resources', remedy: expect.stringContaining('priority class') },
    ]);
  });

  test('other workloads are warned that they evict', () => {
    expect(check(workload('app', 2, critical), full)).toMatchObject({
      outcomes: ['fits 2/2'],
      rules: ['preempts-pods'],
    });
    expect(check(workload('app', 3, critical), full).outcomes).toEqual(['does-not-fit 2/3']);
  });

  test('takes room from a workload that would fit by itself', () => {
    const half = requesting({ cpu: 1 });
    const { outcomes } = check(
      [workload('low', 1, half), workload('high', 1, critical)],
      [node('w1'), running('other', 'w1', half)],
    );
    expect(outcomes[0]).toBe('unknown 0/1');
  });

  test('is not counted on across nodes', () => {
    const snapshot = [...zoned('a', 'a'), running('other', 'w1'), running('other', 'w2')];
    const report = check(workload('app', 1, { ...critical, ...apart(term('other', ZONE_LABEL)) }), snapshot);
    expect(report).toMatchObject({ outcomes: ['unknown 0/1'], rules: ['not-modelled'] });
  });
});

describe('Kubernetes 1.35 to 1.37', () => {
  const version = 'v1.37.0';
  const rated = (name: string, value: string, effect = 'NoSchedule') =>
    node(name, { version, taints: [{ key: 'sla', value, effect }] });
  const comparing = (operator: string) => ({ tolerations: [{ key: 'sla', operator, value: '900' }] });

  test('tolerations compare numbers', () => {
    const nodes = [rated('high', '950'), rated('equal', '900'), rated('low', '85'), rated('text', 'gold')];
    expect([eligible(comparing('Gt'), nodes), eligible(comparing('Lt'), nodes)]).toEqual([['high'], ['low']]);
  });

  test.each<[string, object]>([
    ['a toleration operator', running('other', 'w1', comparing('Matches'))],
    ['a protocol', running('other', 'w1', onPort(80, { protocol: 'QUIC' }))],
    [
      'a selector operator',
      running(
        'other',
        'w1',
        apart({ topologyKey: 'a', labelSelector: { matchExpressions: [{ key: 'a', operator: 'Glob' }] } }),
      ),
    ],
    [
      'a spread policy',
      running('other', 'w1', {
        topologySpreadConstraints: [
          spread('other', undefined, { whenUnsatisfiable: 'Scale', nodeTaintsPolicy: 'Prefer' }),
        ],
      }),
    ],
    ['a strategy', deployment('other', 1, {}, { strategy: { type: 'InPlace' } })],
    [
      'a type of Service',
      object('v1', 'Service', 'other', { spec: { type: 'Gateway', externalTrafficPolicy: 'Zone' } }),
    ],
  ])('%s that we do not know refuses a manifest, but no snapshot', (_, newer) => {
    expect(check(workload('app', 1), [node('w1', { version }), newer])).toMatchObject({
      outcomes: ['fits 1/1'],
      notes: expect.arrayContaining([expect.stringContaining('newer than')]),
    });
    expect(() => check(newer, workers(1))).toThrow('is not allowed');
  });

  test('a taint with an unknown effect leaves the verdict unknown', () => {
    expect(check(workload('app', 1), [rated('w1', '1', 'Drain')]).outcomes).toEqual(['unknown 0/1']);
  });

  test('a pod that is shrinking in place still holds what it has', () => {
    const status = { containerStatuses: [{ name: 'main', resources: { requests: { cpu: '2' } } }] };
    expect(
      eligible(requesting({ cpu: 1 }), [node('w1'), running('other', 'w1', requesting({ cpu: 1 }), { status })]),
    ).toEqual([]);
  });
});

describe('what is not modelled', () => {
  const disk = { volumes: [{ name: 'data', iscsi: { lun: 0 } }] };
  const priorityClass = (name: string, more = {}) =>
    object('scheduling.k8s.io/v1', 'PriorityClass', name, { value: 10, ...more });
  const byTeam = apart(term('other', undefined, { namespaceSelector: { matchLabels: { team: 'a' } } }));

  test.each<[string, object, object[]]>([
    ['volume data', disk, []],
    ['another scheduler', { schedulerName: 'volcano', nodeSelector: { no: 'where' } }, []],
    ['scheduling gates', { schedulingGates: [{ name: 'wait' }] }, []],
    ['devices', { resourceClaims: [{ name: 'gpu' }] }, []],
    ['RuntimeClass vm', { runtimeClassName: 'vm' }, []],
    ['PriorityClass typo', { priorityClassName: 'typo' }, [priorityClass('high')]],
    ['as a group', { workloadRef: { name: 'gang' } }, []],
    ['Namespace default', byTeam, [running('other', 'w1')]],
    ['preemption', { ...onPort(80), priorityClassName: 'not-in-the-snapshot' }, [running('other', 'w1', onPort(80))]],
  ])('%s', (reason, pod, more) => {
    const { outcomes, findings, passed } = check(workload('app', 1, pod), [node('w1'), ...more]);
    expect([outcomes, passed]).toEqual([['unknown 0/1'], false]);
    expect(findings).toContainEqual(
      expect.objectContaining({ rule: 'not-modelled', message: expect.stringContaining(reason) }),
    );
  });

  test('leaves the verdict alone where it cannot matter', () => {
    const verdict = (pod: object, snapshot: object[]) => check(workload('app', 1, pod), snapshot).first.verdict;
    const held = (priority: number) => [node('w1'), running('other', 'w1', { ...onPort(80), priority })];
    const urgent = { ...onPort(80), priorityClassName: 'high' };
    expect(verdict(disk, [controlPlane('cp1')])).toBe('does-not-fit');
    expect(verdict({ volumes: [{ name: 'v', configMap: {} }] }, workers(1))).toBe('fits');
    expect(verdict(byTeam, [node('w1'), running('other', 'w1'), object('v1', 'Namespace', 'default')])).toBe('fits');
    expect(verdict(urgent, [...held(10), priorityClass('high')])).toBe('does-not-fit');
    expect(verdict(urgent, [...held(0), priorityClass('high', { preemptionPolicy: 'Never' })])).toBe('does-not-fit');
    expect(
      verdict({ priorityClassName: 'system-cluster-critical' }, [controlPlane('cp1'), running('other', 'cp1')]),
    ).toBe('does-not-fit');
  });
});
