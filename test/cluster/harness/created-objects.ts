import type { Cluster } from './cluster';

const describeObject = ({ kind, metadata }: any) => [kind, metadata.namespace, metadata.name].filter(Boolean).join('/');

/** Keeps a suite from changing what it found in someone else's cluster, and removes what it added. */
export class CreatedObjects {
  private readonly byUid = new Map<string, object>();

  constructor(private readonly cluster: Cluster) {}

  async track<T>(manifests: string, flags: string[], create: () => Promise<T>): Promise<T> {
    const foreign = (await this.live(manifests, flags)).filter(({ metadata }) => !this.byUid.has(metadata.uid));
    if (foreign.length > 0) {
      throw new Error(`A portable suite may not change what it did not create: ${foreign.map(describeObject)}`);
    }
    try {
      return await create();
    } finally {
      for (const { apiVersion, kind, metadata } of await this.live(manifests, flags)) {
        const { name, namespace, uid } = metadata;
        this.byUid.set(uid, { apiVersion, kind, metadata: { name, namespace } });
      }
    }
  }

  async remove(): Promise<void> {
    if (this.byUid.size === 0) return;
    const input = JSON.stringify({ apiVersion: 'v1', kind: 'List', items: [...this.byUid.values()].reverse() });
    await this.cluster.kubectl(['delete', '--ignore-not-found', '--cascade=foreground', '-f', '-'], { input });
  }

  private async live(input: string, flags: string[]): Promise<any[]> {
    const args = ['get', '--ignore-not-found', '-o', 'json', '-f', '-', ...flags];
    const { stdout } = await this.cluster.kubectl(args, { input });
    if (stdout.trim() === '') return [];
    const found = JSON.parse(stdout);
    return found.items ?? [found];
  }
}
