// Small random clusters and workloads. Each island has labels of its own, so many can share one real cluster.

export class Random {
  constructor(private state: number) {}

  /** From 0 up to, but not including, the limit. */
  below(limit: number): number {
    this.state = (Math.imul(this.state, 1664525) + 1013904223) >>> 0;
    return Math.floor((this.state / 2 ** 32) * limit);
  }

  pick<T>(...choices: T[]): T {
    return choices[this.below(choices.length)]!;
  }

  maybe<T>(percent: number, make: () => T): T | undefined {
    return this.below(100) < percent ? make() : undefined;
  }

  some<T>(most: number, make: (index: number) => T): T[] {
    return Array.from({ length: 1 + this.below(most) }, (_, index) => make(index));
  }
}

export const NAMESPACES = ['red', 'blue'].map((name) => ({
  apiVersion: 'v1',
  kind: 'Namespace',
  metadata: { name, labels: { colour: name } },
}));

const REQUIRED = 'requiredDuringSchedulingIgnoredDuringExecution';
const TAINTS = [
  { key: 'node-role.kubernetes.io/control-plane', effect: 'NoSchedule' },
  { key: 'dedicated', value: 'db', effect: 'NoSchedule' },
  { key: 'dedicated', value: 'db', effect: 'PreferNoSchedule' },
  { key: 'CriticalAddonsOnly', value: 'true', effect: 'NoExecute' },
  { key: 'node.kubernetes.io/disk-pressure', effect: 'NoSchedule' },
  { key: 'node.kubernetes.io/network-unavailable', effect: 'NoSchedule' },
  { key: 'node.kubernetes.io/not-ready', effect: 'NoExecute' },
];
const TOLERATIONS = [
  { operator: 'Exists' },
  { operator: 'Exists', effect: 'NoSchedule' },
  { key: 'node-role.kubernetes.io/control-plane', operator: 'Exists' },
  { key: 'dedicated', value: 'db' },
  { key: 'dedicated', operator: 'Equal', value: 'web', effect: 'NoSchedule' },
  { key: 'CriticalAddonsOnly', operator: 'Exists', effect: 'NoSchedule' },
  { key: 'CriticalAddonsOnly', operator: 'Exists' },
  { key: 'node.kubernetes.io/unschedulable', operator: 'Exists' },
];

const plain = <T>(value: T): T => JSON.parse(JSON.stringify(value));

export class Island {
  readonly nodes: any[];
  readonly residents: any[];
  private workloads = 0;

  constructor(
    readonly name: string,
    private readonly random: Random,
    size: number,
  ) {
    this.nodes = Array.from({ length: size }, (_, index) => this.node(index));
    this.residents = random.some(4, (index) => this.resident(index));
  }

  workload(
    mostReplicas: number,
    kinds = ['Deployment', 'Deployment', 'ReplicaSet', 'StatefulSet', 'DaemonSet', 'Job'],
  ): any {
    const { random } = this;
    const kind = random.pick(...kinds);
    const name = `${this.name}-w${this.workloads++}`;
    const labels = { ...this.podLabels(), owner: name };
    const replicas = 1 + random.below(mostReplicas);
    const selector = { matchLabels: { owner: name } };
    const spec = {
      Job: { parallelism: replicas },
      DaemonSet: { selector },
      StatefulSet: { selector, replicas, podManagementPolicy: 'Parallel' },
    }[kind] ?? { selector, replicas };
    const pod = { ...this.podSpec(labels), restartPolicy: kind === 'Job' ? 'Never' : undefined };
    return plain({
      apiVersion: kind === 'Job' ? 'batch/v1' : 'apps/v1',
      kind,
      metadata: { name, namespace: random.pick('red', 'red', 'red', 'blue') },
      spec: { ...spec, template: { metadata: { labels }, spec: pod } },
    });
  }

  private key(topology = this.random.pick('host', 'host', 'zone', 'zone', 'rack')): string {
    return `${topology}.example/${this.name}`;
  }

  private node(index: number): any {
    const { random } = this;
    const name = `${this.name}-n${index}`;
    const allocatable = {
      cpu: random.pick('1', '1500m', '2', '4'),
      memory: random.pick('1Gi', '2G', '4Gi', '3e9'),
      pods: random.pick('3', '5', '110', '110'),
      'ephemeral-storage': '10Gi',
      'example.com/gpu': random.maybe(50, () => random.pick('1', '2')),
    };
    const labels = {
      island: this.name,
      [this.key('host')]: name,
      [this.key('zone')]: random.maybe(90, () => random.pick('a', 'b', 'c')),
      [this.key('rack')]: random.maybe(90, () => random.pick('', 'r1')),
      disk: random.maybe(85, () => random.pick('ssd', 'ssd', 'hdd')),
      cores: random.maybe(85, () => random.pick('2', '8', '16', 'many')),
    };
    return plain({
      apiVersion: 'v1',
      kind: 'Node',
      metadata: { name, labels },
      spec: { taints: random.maybe(30, () => [random.pick(...TAINTS)]), unschedulable: random.maybe(8, () => true) },
      status: { allocatable, capacity: allocatable },
    });
  }

  private resident(index: number): any {
    const { random } = this;
    const labels = this.podLabels();
    return plain({
      apiVersion: 'v1',
      kind: 'Pod',
      metadata: { name: `${this.name}-r${index}`, namespace: random.pick('red', 'red', 'blue'), labels },
      spec: {
        nodeName: random.pick(...this.nodes).metadata.name,
        tolerations: [{ operator: 'Exists' }],
        containers: [{ ...this.container('main'), ports: random.maybe(35, () => [this.port(true)]) }],
        affinity: random.maybe(15, () => ({ podAntiAffinity: { [REQUIRED]: [this.podTerm(labels)] } })),
      },
    });
  }

  private podLabels() {
    return { app: this.random.pick('web', 'db', 'cache'), tier: this.random.pick('front', 'back') };
  }

  private container(name: string): any {
    const { random } = this;
    const small = {
      cpu: random.maybe(70, () => random.pick<unknown>('0', '100m', 0.25, '5e-1', '333333u', '.4')),
      memory: random.maybe(60, () => random.pick<unknown>('128Mi', '0.5Gi', '250M', 268435456, '3e8', '524288Ki')),
      'ephemeral-storage': random.maybe(8, () => '4Gi'),
    };
    const large = {
      cpu: random.maybe(60, () => random.pick('500m', '1')),
      memory: random.maybe(50, () => '1Gi'),
      'example.com/gpu': random.maybe(12, () => 1),
    };
    const resources = random.pick<object>(
      { requests: small },
      { requests: small },
      { limits: large },
      { requests: small, limits: large },
      {},
    );
    return { name, image: 'example.invalid/none:1', resources };
  }

  private port(isOnHost: boolean): any {
    const { random } = this;
    const port = random.pick(80, 80, 443);
    return {
      containerPort: port,
      hostPort: isOnHost ? port : undefined,
      protocol: random.pick(undefined, 'TCP', 'UDP'),
      hostIP: random.pick(undefined, undefined, '0.0.0.0', '10.0.0.1', '10.0.0.2'),
    };
  }

  private selector(own: Record<string, string>): any {
    const { random } = this;
    const app = () => random.pick('web', 'db', 'cache');
    return random.pick<any>(
      { matchLabels: { app: own.app } },
      { matchLabels: { app: own.app } },
      { matchLabels: { owner: own.owner ?? 'nobody' } },
      { matchLabels: { owner: own.owner ?? 'nobody' } },
      { matchLabels: { app: app() } },
      { matchExpressions: [{ key: 'app', operator: random.pick('In', 'NotIn'), values: [app(), app()] }] },
      random.pick({}, { matchExpressions: [{ key: 'owner', operator: random.pick('Exists', 'DoesNotExist') }] }),
    );
  }

  private podTerm(own: Record<string, string>): any {
    const { random } = this;
    const scope = random.maybe(30, () =>
      random.pick<object>(
        { namespaces: ['blue'] },
        { namespaceSelector: {} },
        { namespaceSelector: { matchLabels: { colour: 'red' } } },
      ),
    );
    const keys = random.maybe(15, () => ({ [random.pick('matchLabelKeys', 'mismatchLabelKeys')]: ['tier'] }));
    return { topologyKey: this.key(), labelSelector: this.selector(own), ...scope, ...keys };
  }

  private nodeTerm(): any {
    const { random } = this;
    const name = random.pick(...this.nodes).metadata.name;
    if (random.below(100) < 15)
      return { matchFields: [{ key: 'metadata.name', operator: random.pick('In', 'NotIn'), values: [name] }] };
    if (random.below(100) < 5) return {};
    return {
      matchExpressions: random.some(2, () =>
        random.pick<object>(
          { key: 'disk', operator: random.pick('In', 'NotIn'), values: [random.pick('ssd', 'hdd')] },
          { key: 'disk', operator: random.pick('Exists', 'Exists', 'DoesNotExist') },
          { key: 'cores', operator: random.pick('Gt', 'Lt'), values: [random.pick('2', '8', '10')] },
        ),
      ),
    };
  }

  private spread(own: Record<string, string>, topology: string): any {
    const { random } = this;
    const isHard = random.below(100) < 90;
    return {
      topologyKey: this.key(topology),
      maxSkew: random.pick(1, 1, 1, 2),
      whenUnsatisfiable: isHard ? 'DoNotSchedule' : 'ScheduleAnyway',
      labelSelector: this.selector(own),
      minDomains: isHard ? random.maybe(20, () => random.pick(2, 3, 6)) : undefined,
      nodeAffinityPolicy: random.pick(undefined, 'Honor', 'Ignore'),
      nodeTaintsPolicy: random.pick(undefined, 'Honor', 'Ignore'),
      matchLabelKeys: random.maybe(20, () => ['tier']),
    };
  }

  private podSpec(labels: Record<string, string>): any {
    const { random } = this;
    const hostNetwork = random.maybe(8, () => true);
    const containers = random.some(2, (index) => this.container(`main${index}`));
    const initContainers = random.maybe(25, () =>
      random.some(3, (index) => ({
        ...this.container(`init${index}`),
        restartPolicy: random.maybe(40, () => 'Always'),
      })),
    );
    const holder = random.pick(containers[0], initContainers?.[0] ?? containers[0]);
    holder.ports = random.maybe(hostNetwork ? 80 : 25, () => [this.port(!hostNetwork && random.below(100) < 85)]);
    const topologies = random.pick(['host'], ['zone'], ['zone'], ['zone', 'host'], ['zone', 'rack']);
    return {
      containers,
      initContainers,
      hostNetwork,
      terminationGracePeriodSeconds: 0,
      nodeSelector: { island: this.name, disk: random.maybe(12, () => 'ssd') },
      tolerations: random.maybe(55, () => random.some(3, () => random.pick(...TOLERATIONS))),
      affinity: {
        nodeAffinity: random.maybe(25, () => ({
          [REQUIRED]: { nodeSelectorTerms: random.some(2, () => this.nodeTerm()) },
        })),
        podAffinity: random.maybe(18, () => ({
          [REQUIRED]: random.some(random.pick(1, 2), () => this.podTerm(labels)),
        })),
        podAntiAffinity: random.maybe(25, () => ({
          [REQUIRED]: random.some(random.pick(1, 2), () => this.podTerm(labels)),
        })),
      },
      topologySpreadConstraints: random.maybe(40, () => topologies.map((topology) => this.spread(labels, topology))),
    };
  }
}

/** Whether, applied alone, it places the same number of pods in every order. One rule among its pods cannot mislead. */
export function isOrderFree(workload: any): boolean {
  const { affinity, topologySpreadConstraints = [] } = workload.spec.template.spec;
  const rules = topologySpreadConstraints.length + (affinity.podAntiAffinity?.[REQUIRED].length ?? 0);
  return rules <= 1 && !affinity.podAffinity;
}
