import { HOSTNAME_LABEL, ZONE_LABEL } from '../../src/kube/well-known';
import { rule } from './rule-cases';
import { apart, check, deployment, near, node, object, running, spread, term, workload } from './support';

const nodes = ['a', 'b', 'c'].map((zone) => node(`w${zone}`, { labels: { [ZONE_LABEL]: zone } }));
const specOf = (more = {}) => ({
  accessModes: ['ReadWriteOnce'],
  resources: { requests: { storage: '2Gi' } },
  ...more,
});
const claim = (more = {}, name = 'data') => object('v1', 'PersistentVolumeClaim', name, { spec: specOf(more) });
const at = (key: string, value: string) => ({
  nodeAffinity: { required: { nodeSelectorTerms: [{ matchExpressions: [{ key, operator: 'In', values: [value] }] }] } },
});
const volume = (name: string, more = {}, metadata = {}) =>
  object(
    'v1',
    'PersistentVolume',
    name,
    { spec: { accessModes: ['ReadWriteOnce'], capacity: { storage: '2Gi' }, storageClassName: 'disks', ...more } },
    metadata,
  );
const storageClass = (more = {}) =>
  object(
    'storage.k8s.io/v1',
    'StorageClass',
    'disks',
    { provisioner: 'disk.example', volumeBindingMode: 'WaitForFirstConsumer', ...more },
    { annotations: { 'storageclass.kubernetes.io/is-default-class': 'true' } },
  );
const manual = storageClass({ provisioner: 'kubernetes.io/no-provisioner' });
const immediate = storageClass({ volumeBindingMode: 'Immediate' });
const mounts = { volumes: [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }] };
const inZone = (zone: string) => ({ nodeSelector: { [ZONE_LABEL]: zone } });
const user = (pod = {}) => workload('app', 1, { ...mounts, ...pod });
const database = (replicas: number, pod = {}, spec = {}, name = 'db') =>
  workload(name, replicas, pod, { volumeClaimTemplates: [{ metadata: { name: 'data' }, spec: specOf() }], ...spec });
const bound = (name: string, place: object) => [claim({ volumeName: name }, name), volume(name, place)];
const local = (...hosts: string[]) => hosts.map((host, index) => volume(`v${index}`, at(HOSTNAME_LABEL, host)));

test.each<[string, object | object[], object[], string[]]>([
  ['a bound volume', user(), bound('data', at(ZONE_LABEL, 'b')), ['wb']],
  [
    'a zone label',
    user(),
    [claim({ volumeName: 'v' }), volume('v', {}, { labels: { [ZONE_LABEL]: 'a__c' } })],
    ['wa', 'wc'],
  ],
  ['a claim in the input whose live version is bound', [user(), claim()], bound('data', at(ZONE_LABEL, 'b')), ['wb']],
  [
    'a volume that is kept for the claim',
    [user(), claim()],
    [manual, volume('v', { ...at(ZONE_LABEL, 'c'), claimRef: { namespace: 'default', name: 'data' } })],
    ['wc'],
  ],
  [
    'the topology of a class',
    [user(), claim()],
    [storageClass({ allowedTopologies: [{ matchLabelExpressions: [{ key: ZONE_LABEL, values: ['a'] }] }] })],
    ['wa'],
  ],
  ['free local volumes', [user(), claim()], [manual, ...local('wa', 'wc')], ['wa', 'wc']],
  ['a provisioner', database(3), [storageClass()], ['wa', 'wb', 'wc']],
  ['a provisioner that does not wait', database(3), [immediate], ['wa', 'wb', 'wc']],
])('the nodes of %s', (_, manifests, storage, eligibleNodes) => {
  expect(check(manifests, [...nodes, ...storage])).toMatchObject({
    first: { verdict: 'fits', eligibleNodes },
    rules: [],
  });
});

rule('unavailable-volume', [
  [
    'a volume in another zone',
    user(inZone('a')),
    [...nodes, ...bound('data', at(ZONE_LABEL, 'b'))],
    /^error:.*claim data, which serves only wb/,
  ],
  ['a missing claim', user(), [...nodes, claim({}, 'other')], /claim data is neither/],
  ['a missing volume', user(), [...nodes, claim({ volumeName: 'gone' }), volume('other')], /volume gone/],
  [
    'a missing class',
    [user(), claim({ storageClassName: 'fast' })],
    [...nodes, storageClass()],
    /StorageClass fast does not exist/,
  ],
  ['no default class', database(1), [...nodes, volume('other')], /no StorageClass is the default/],
  ...Object.entries({
    'too small': { capacity: { storage: '1Gi' } },
    'of another access mode': { accessModes: ['ReadOnlyMany'] },
    'for block access': { volumeMode: 'Block' },
    released: { claimRef: { namespace: 'default', name: 'data-db-0', uid: '1' } },
  }).map(([name, spec]): any => [
    `a volume that is ${name}`,
    database(1),
    [...nodes, manual, volume('v', spec)],
    /matches no free volume/,
  ]),
]);

test('claims are left out, with a note, where the snapshot says nothing of storage', () => {
  expect(check([user(), claim(), database(1)], nodes)).toMatchObject({
    passed: true,
    notes: expect.arrayContaining([expect.stringMatching(/^The claims of .*app, .*db were not considered/)]),
  });
});

describe('a StatefulSet', () => {
  const placed = ['a', 'b', 'c'].flatMap((zone, ordinal) => bound(`data-db-${ordinal}`, at(ZONE_LABEL, zone)));
  const outcome = (manifests: object | object[], storage: object[], all = nodes) =>
    check(manifests, [...all, ...storage]).outcomes;

  test('keeps each pod with its volume, also under a spread or an anti-affinity', () => {
    for (const pod of [{}, apart(term('db')), { topologySpreadConstraints: [spread('db', ZONE_LABEL)] }]) {
      expect(check(database(3, pod), [...nodes, ...placed])).toMatchObject({ outcomes: ['fits 3/3'], rules: [] });
    }
    expect(outcome(database(4), [...placed, storageClass()])).toEqual(['fits 4/4']);
  });

  test('stops at the pod whose node is gone, unless its pods start together', () => {
    const left = [nodes[0]!, nodes[2]!];
    expect(outcome(database(3), placed, left)).toEqual(['does-not-fit 1/3']);
    expect(outcome(database(3, {}, { podManagementPolicy: 'Parallel' }), placed, left)).toEqual(['does-not-fit 2/3']);
  });

  test('takes one free volume for each pod', () => {
    expect(outcome(database(3), [manual, ...local('wa', 'wa', 'wb')])).toEqual(['fits 3/3']);
    expect(outcome(database(3, apart(term('db'))), [manual, ...local('wa', 'wa', 'wb')])).toEqual(['does-not-fit 2/3']);
    expect(outcome([database(2), database(1, {}, {}, 'other')], [manual, ...local('wa', 'wb')])).toEqual([
      'does-not-fit 1/2',
      'does-not-fit 0/1',
    ]);
    expect(check(database(3), [...nodes, manual, volume('v0'), volume('v1')])).toMatchObject({
      outcomes: ['does-not-fit 2/3'],
      rules: ['volume-shortage'],
    });
  });

  test('is unknown where its volume may be made in a zone that it cannot use', () => {
    expect(outcome(database(1, inZone('a')), [immediate])).toEqual(['unknown 0/1']);
    expect(outcome(database(1, inZone('a')), [storageClass()])).toEqual(['fits 1/1']);
  });
});

const disk = [...nodes, ...bound('data', { csi: { driver: 'disk.example' } })];
const onePod = claim({ accessModes: ['ReadWriteOncePod'] });
rule('stalled-rollout', [
  [
    'a disk that the old pod holds',
    deployment('app', 1, mounts),
    disk,
    /^error:.*cannot attach the ReadWriteOnce claim data/,
  ],
  ['a new claim, in a snapshot without storage', [deployment('app', 1, mounts), claim()], nodes, /ReadWriteOnce claim/],
  [
    'a claim for one pod, even on one node',
    [deployment('app', 1, mounts), onePod],
    nodes.slice(0, 1),
    /ReadWriteOncePod/,
  ],
  ['Recreate', deployment('app', 1, mounts, { strategy: { type: 'Recreate' } }), disk],
  ['no surge', deployment('app', 1, mounts, { strategy: { rollingUpdate: { maxSurge: 0, maxUnavailable: 1 } } }), disk],
  ['a volume on one node', deployment('app', 1, mounts), [...nodes, ...bound('data', at(HOSTNAME_LABEL, 'wa'))]],
  [
    'a local provisioner',
    [deployment('app', 1, mounts), claim()],
    [...nodes, storageClass({ provisioner: 'rancher.io/local-path' })],
  ],
  ['a free local volume', [deployment('app', 1, mounts), claim()], [...nodes, manual, ...local('wa', 'wb')]],
  ['pods that stay together', deployment('app', 1, { ...mounts, ...near(term('app')) }), disk],
  ['a claim for many', [deployment('app', 1, mounts), claim({ accessModes: ['ReadWriteMany'] })], nodes],
]);

rule('single-writer-claim', [
  ['two replicas on one disk', deployment('app', 2, mounts), disk, /^error: 2 pods use/],
  ['a disk that another pod has', user(), [...disk, running('other', 'wa', mounts)], /^warning:/],
  ['two replicas on a claim for one pod', [workload('app', 2, mounts), onePod], nodes, /^error:.*ReadWriteOncePod/],
  ['a network file system', deployment('app', 2, mounts), [...nodes, ...bound('data', { nfs: { server: 'a' } })]],
  ['its own running pod', deployment('app', 1, mounts), [...disk, running('app', 'wa', mounts)]],
]);
