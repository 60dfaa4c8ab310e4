import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { renderCoreDns } from '../../../src/addons/coredns';
import { snippet } from '../../coredns/support';
import { type Cluster, eventually, programVersion } from '../harness';
import { shellIn } from './shell';

export const API_NAME = 'kubernetes.default.svc.cluster.local';
export const CURRENT_VERSION = programVersion('coredns');

export const APPLY_MODES = [
  { mode: 'plain', flags: [] },
  { mode: 'server-side', flags: ['--server-side', '--force-conflicts'] },
];

export const soon = <T>(check: () => T | Promise<T>, intervalMs = 1000) =>
  eventually(check, { timeoutMs: 90_000, intervalMs });

const KINDS =
  'deployment,daemonset,hpa,pdb,configmap,serviceaccount,service,role,rolebinding,clusterrole,clusterrolebinding';

let lastAddress = 100;

/** A CoreDNS in a namespace of its own, so that many can share a cluster. */
export class Dns {
  readonly address = `10.96.0.${++lastAddress}`;

  constructor(
    private readonly cluster: Cluster,
    readonly namespace: string,
    private readonly version = CURRENT_VERSION,
  ) {}

  private props(props: object): any {
    const { namespace, address: clusterIP } = this;
    const usual = { version: this.version, drainSeconds: 1, placement: { controlPlane: 'allow' } };
    // Small, so that two nodes have room for every test's pods.
    const resources = { qos: 'burstable', requests: { cpu: '10m', memory: '32Mi' } };
    return { namespace, clusterIP, createNamespace: true, ...usual, resources, ...props };
  }

  kubectl = async (...args: string[]) => (await this.cluster.kubectl(['-n', this.namespace, ...args])).stdout;
  createNamespace = () => this.cluster.kubectl(['create', 'namespace', this.namespace]);
  get = (what: string) => this.cluster.get(what, '-n', this.namespace);
  pods = () => this.cluster.pods('k8s-app=kube-dns', this.namespace);
  logs = () => this.kubectl('logs', '-l', 'k8s-app=kube-dns', '--tail=-1');
  dig = (name: string, options = {}) => this.cluster.dig(this.address, name, options);
  answers = async (name: string, options = {}) => (await this.dig(name, options)).answers;

  async apply(props: object, options = {}) {
    const { objects } = renderCoreDns(this.props(props));
    const { warnings } = await this.cluster.apply(objects, { serverSide: true, ...options });
    expect(warnings).toEqual([]);
  }

  /** Applies, and waits until the Service answers. */
  async install(props: any, options = {}) {
    await this.apply(props, options);
    try {
      await this.cluster.rolloutStatus(`${props.kind ?? 'Deployment'}/coredns`, this.namespace, {
        timeoutSeconds: 120,
      });
    } catch (cause) {
      throw new Error(`${cause}\n${await this.logs().catch(String)}`, { cause });
    }
    await soon(() => this.dig('cluster.local', { tcp: true }));
  }

  /** Runs the commands under a heading of the docs, with these props in addons.yaml. Gives the last one's output. */
  async follow(heading: string, props: object = {}) {
    const shell = shellIn(this.cluster, this.namespace);
    writeFileSync(join(shell.folder, 'addons.yaml'), JSON.stringify({ coreDns: this.props(props) }));
    let output = '';
    for (const line of snippet(heading, 'sh').trim().replaceAll('kube-system', this.namespace).split('\n')) {
      output = (await shell.run(line)).stdout;
    }
    return output;
  }

  /** Checks that the cluster holds the objects of these props and no more, whatever their labels. */
  async expectExactly(props: object) {
    const id = ({ kind, metadata }) => `${kind}/${metadata.name}`;
    const wanted = renderCoreDns(this.props(props)).objects.filter(({ kind }) => kind !== 'Namespace');
    const live = (await this.get(KINDS)).items.filter(({ metadata: { name, namespace } }) =>
      namespace ? !['default', 'kube-root-ca.crt'].includes(name) : name.includes(`:${this.namespace}:`),
    );
    expect(live.map(id).sort()).toEqual(wanted.map(id).sort());
  }
}
