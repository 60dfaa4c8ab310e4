// NodeLocal DNSCache answers pods on their own node, and by default asks the cluster's DNS only for the cluster's domain.
import { valueAt } from '../kube/json';
import { podTemplateOf } from '../kube/pod-spec';
import type { KubeObject } from '../kube/types';

function isNodeCache(object: KubeObject): boolean {
  if (object.kind !== 'DaemonSet') return false;
  const containers = podTemplateOf(object)?.spec.containers;
  return Array.isArray(containers) && containers.some((it) => /dns-node-cache/.test(String(it?.image)));
}

/** The ConfigMaps that hold the Corefiles of the node caches among some objects. */
export function nodeCacheConfigMaps(objects: readonly KubeObject[]): { name: string; namespace?: string }[] {
  return objects.filter(isNodeCache).flatMap((cache) =>
    (podTemplateOf(cache)?.spec.volumes ?? []).flatMap((volume) => {
      const name = valueAt(volume, ['configMap', 'name']);
      return typeof name === 'string' ? { name, namespace: cache.metadata.namespace } : [];
    }),
  );
}

/** Each server block's zones, without ports and final dots. The root is the empty text. */
export function serverBlocksOf(corefile: string): { zones: string[]; text: string }[] {
  const blocks: { zones: string[]; text: string }[] = [];
  let depth = 0;
  for (const line of corefile.split('\n').map((it) => it.replace(/#.*/, ''))) {
    const keys = depth === 0 && line.includes('{') ? line.slice(0, line.indexOf('{')).match(/[^\s,]+/g) : undefined;
    if (keys) blocks.push({ zones: keys.map((key) => key.replace(/^\w+:\/\/|\.?(?::\d+)?$/g, '')), text: '' });
    const block = blocks.at(-1);
    if (block) block.text += `${line}\n`;
    depth += line.split('{').length - line.split('}').length;
  }
  return blocks;
}

/**
 * The node caches that send other names elsewhere than to the cluster's DNS at one of these addresses, each with the
 * zones that it has blocks for. One whose Corefile is not among the objects is taken to have the default.
 */
export function bypassingNodeCaches(
  objects: readonly KubeObject[],
  dnsAddresses: readonly string[],
): { cache: KubeObject; zones: string[] }[] {
  return objects.filter(isNodeCache).flatMap((cache) => {
    const wanted = nodeCacheConfigMaps([cache]);
    const blocks = objects
      .filter(
        ({ kind, metadata }) =>
          kind === 'ConfigMap' && wanted.some((it) => it.name === metadata.name && it.namespace === metadata.namespace),
      )
      .flatMap((it) => serverBlocksOf(String(valueAt(it, ['data', 'Corefile']) ?? '')));
    const root = blocks.find(({ zones }) => zones.includes(''));
    const upstreams = /\bforward\s+\.\s(.*)/.exec(root?.text ?? '')?.[1]?.split(/\s+/) ?? [];
    const isOurs = (it: string): boolean =>
      it === '__PILLAR__CLUSTER__DNS__' || dnsAddresses.includes(it.replace(/:53$/, ''));
    return upstreams.some(isOurs) ? [] : { cache, zones: blocks.flatMap(({ zones }) => zones) };
  });
}
