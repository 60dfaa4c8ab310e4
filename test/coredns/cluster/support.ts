import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { buildSync } from 'esbuild';
import { renderCoreDns } from '../../../src/addons/coredns';
import { type Cluster, eventually } from '../../cluster/harness';
import { snippet } from '../support';

export const soon = <T>(check: () => T | Promise<T>) => eventually(check, { timeoutMs: 90_000 });

const KINDS =
  'deployment,daemonset,hpa,pdb,configmap,serviceaccount,service,role,rolebinding,clusterrole,clusterrolebinding';

const commandFolders = new WeakMap<Cluster, string>();
let lastAddress = 100;

/** A folder that holds the real command. */
function commandFolder(cluster: Cluster) {
  if (!commandFolders.has(cluster)) {
    const outfile = cluster.writeFile('kube-addons.js', '');
    const entryPoints = [join(__dirname, '../../../src/cli/bin.ts')];
    buildSync({ entryPoints, outfile, bundle: true, platform: 'node', define: { PACKAGE_VERSION: '"0"' } });
    const script = `#!/bin/sh\nexec '${process.execPath}' '${outfile}' "$@"\n`;
    writeFileSync(join(dirname(outfile), 'kube-addons'), script, { mode: 0o755 });
    commandFolders.set(cluster, dirname(outfile));
  }
  return commandFolders.get(cluster)!;
}

/** A CoreDNS in a namespace of its own, so that many can share a cluster. */
export class Dns {
  readonly address = `10.96.0.${++lastAddress}`;

  constructor(
    private readonly cluster: Cluster,
    readonly namespace: string,
  ) {}

  private props(props: object): any {
    const { namespace, address: clusterIP } = this;
    const usual = { version: '1.8.4', drainSeconds: 1, placement: { controlPlane: 'allow' } };
    return { namespace, clusterIP, createNamespace: true, ...usual, resources: { qos: 'burstable' }, ...props };
  }

  kubectl = async (...args: string[]) => (await this.cluster.kubectl(['-n', this.namespace, ...args])).stdout;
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
    const commands = commandFolder(this.cluster);
    const cwd = join(commands, this.namespace);
    mkdirSync(cwd, { recursive: true });
    writeFileSync(join(cwd, 'addons.yaml'), JSON.stringify({ coreDns: this.props(props) }));
    let output = '';
    for (const line of snippet(heading, 'sh').trim().replaceAll('kube-system', this.namespace).split('\n')) {
      const argv = ['timeout', '120', 'bash', '-o', 'pipefail', '-c', `PATH='${commands}':$PATH; ${line}`];
      output = (await this.cluster.run(argv, { cwd })).stdout;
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
