import { readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { Child, succeeded, type Result } from './child';
import { imageNames, programOfImage, type ImageKind } from './images';
import { PACKAGED_VERSIONS, PROGRAMS_FOLDER, TOOLS_FOLDER } from './programs';

export const DEFAULT_VERSION = '1.34.3';
export const LOCK_WAIT_SECONDS = 30 * 60;
/** The address of the API server, and of whatever a test starts with `spawn`. Pods forward outside names to it. */
export const HOST_IP = '10.200.0.1';
export const DNS_IP = '10.96.0.10';

const STATE = '/var/tmp/kube-addons-cluster';
const FIRST_HOST_NUMBER = 11;
const SERVICE_RANGES = { IPv4: '10.96.0.0/12', IPv6: 'fd00:10:96::/112' };

export interface Layout {
  /** Names that start with `cp` get kubeadm's control plane labels and taint. `[]` starts no kubelets. */
  nodes: string[];
  version?: string;
  /** Adds the Service range fd00:10:96::/112. Only without kubelets. */
  dualStack?: boolean;
  /** The images that the nodes hold, beside busybox. The default is `coredns` and `traefik`. */
  images?: ImageKind[];
}

const scriptPath = (name: string) => join(__dirname, 'scripts', `${name}.sh`);

export function toolPaths(version = DEFAULT_VERSION): string[] {
  return [PROGRAMS_FOLDER, ...[`k8s-${version}`, 'addons'].map((name) => join(TOOLS_FOLDER, name, 'bin'))];
}

/** The cluster that the scripts run on this machine: its life, its layout and its faults. */
export class LocalCluster {
  readonly env: NodeJS.ProcessEnv;
  /** The node through which tests reach Services: a worker where there is one. */
  readonly serviceRouter: string | undefined;
  private holder?: Child;
  private initPid?: string;

  constructor(private readonly layout: Layout) {
    const { nodes, version = DEFAULT_VERSION, dualStack } = layout;
    if (dualStack && nodes.length > 0) throw new Error('dualStack needs nodes: [], as the pod network is IPv4 only');
    this.serviceRouter = nodes.findLast((name) => !name.startsWith('cp')) ?? nodes[0];
    // A proxy is for installing tools; nothing inside the cluster's network can reach one.
    const noProxy = { no_proxy: '*', NO_PROXY: '*' };
    this.env = {
      ...process.env,
      ...noProxy,
      PATH: [...toolPaths(version), process.env.PATH, '/usr/sbin', '/sbin'].join(delimiter),
      KUBECONFIG: join(STATE, 'kubeconfig'),
      KUBECACHEDIR: join(STATE, 'cache'),
      KUBERC: 'off',
      K8S: version,
      CLUSTER_STATE: STATE,
      CLUSTER_TOOLS: TOOLS_FOLDER,
      CLUSTER_COREDNS: PACKAGED_VERSIONS.coredns,
      CLUSTER_TRAEFIK: PACKAGED_VERSIONS.traefik,
      CLUSTER_SERVICE_ROUTER: this.serviceRouter ?? '',
      CLUSTER_SERVICE_RANGES: dualStack ? Object.values(SERVICE_RANGES).join() : SERVICE_RANGES.IPv4,
    };
  }

  async start(owner: string): Promise<void> {
    const { no_proxy, NO_PROXY } = process.env;
    const env = { ...this.env, no_proxy, NO_PROXY, CLUSTER_OWNER: owner, CLUSTER_LOCK_WAIT: `${LOCK_WAIT_SECONDS}` };
    this.holder = new Child([scriptPath('hold'), ...this.layout.nodes], { env });
    this.holder.process.stderr.on('data', (text) => process.stderr.write(text));
    [, this.initPid] = await this.holder.waitForOutput(/^ready (\d+)\n/m);
    if (this.layout.nodes.length === 0) return;
    const { images = ['coredns', 'traefik'] } = this.layout;
    await Promise.all(['busybox' as const, ...images].map((kind) => this.image(kind, [])));
  }

  async stop(): Promise<void> {
    this.initPid = undefined;
    await this.holder?.finish();
  }

  /** Wraps a command so that it runs in the cluster's network and ends with the cluster. */
  enter(command: string[], ...namespaces: string[]): string[] {
    if (!this.initPid) throw new Error('The cluster is not running. Use it inside a test or a later hook.');
    const nsenter = ['nsenter', `--target=${this.initPid}`, '--net', '--pid', ...namespaces];
    // nsenter must outlive the command to reap it, or the cluster could not end.
    return ['env', '--ignore-signal=TERM', ...nsenter, 'env', '--default-signal=TERM', ...command];
  }

  /** Wraps one of the scripts, which also need the cluster's view of /proc. */
  enterScript(name: string, args: string[]): string[] {
    return this.enter([scriptPath(name), ...args], '--mount');
  }

  nodeIp(name: string): string {
    return `10.200.0.${this.hostNumber(name)}`;
  }

  log(component: string): string {
    return readFileSync(join(STATE, 'log', `${component}.log`), 'utf8');
  }

  async image(kind: ImageKind, names: string[]): Promise<void> {
    await this.run(this.enterScript('load-image', [kind, programOfImage(kind), ...imageNames(kind), ...names]));
  }

  async apiServer(action: 'start' | 'stop'): Promise<void> {
    await this.run(this.enterScript('api-server', [action]));
    // In a real cluster they lose their leases, exit and start afresh. A controller manager that ran on could take its
    // stale view for dead nodes, and empty every Service.
    await this.run(this.enterScript('leaders', [action]));
  }

  async setLink(node: string, state: 'up' | 'down'): Promise<void> {
    if (node === this.serviceRouter) throw new Error(`${node} routes the Service range, so it must stay connected`);
    await this.run(this.enter(['ip', 'link', 'set', `node${this.hostNumber(node)}`, state]));
  }

  private hostNumber(name: string): number {
    const index = this.layout.nodes.indexOf(name);
    if (index < 0) throw new Error(`No node ${name} among [${this.layout.nodes.join(', ')}]`);
    return FIRST_HOST_NUMBER + index;
  }

  private async run(command: string[]): Promise<Result> {
    return succeeded(command, await new Child(command, { env: this.env }).finish());
  }
}
