import { renderConfig } from '../config';
import { plainCopy, unlessEmpty } from '../kube/json';
import { type Manifest, readManifests } from '../kube/manifests';
import { refuse } from '../kube/problems';
import { clusterSchema } from '../placement/cluster';
import { parse } from '../schema/validate';
import { describeCluster } from './cluster';
import { compareWithLive } from './compare';
import type { Draft, Props } from './draft';
import { findLiveDns } from './live-dns';
import { avoidMergeHazards } from './merge-hazards';
import { freshProps, liveProps } from './props';
import { dropDefaults, dropRefused, render, withCarries } from './settle';
import { Snapshot } from './snapshot';
import { oneLine, writeConfig } from './write';

export interface InitResult {
  /** The text of an `addons.yaml`, with both lists below as comments. */
  config: string;
  /** What the live DNS has, and will lose or have otherwise once the config is applied. */
  notCarried: string[];
  /** What to do or check before applying it. */
  warnings: string[];
}

function coreDnsProps(draft: Draft): Props {
  const dns = findLiveDns(draft.snapshot);
  const said = dropRefused(dns ? liveProps(dns, draft) : freshProps(draft), draft);
  const named = withCarries(said, draft.carries, draft);
  const safe = dns ? withCarries(named, avoidMergeHazards(render(named, draft), dns, draft), draft) : named;
  return dropDefaults(withCarries(safe, compareWithLive(render(safe, draft), draft), draft), draft);
}

export function initFromManifests(manifests: readonly Manifest[]): InitResult {
  if (manifests.length === 0) refuse('The snapshot holds no objects. Take one as kube-addons init --help says.');
  const snapshot = new Snapshot(manifests);
  const doubts: string[] = [];
  const cluster = describeCluster(snapshot, doubts);
  const draft: Draft = {
    snapshot,
    cluster: parse(clusterSchema, cluster),
    carries: [],
    notCarried: [],
    warnings: doubts,
  };
  const value = plainCopy({ cluster: unlessEmpty(cluster), coreDns: coreDnsProps(draft) });

  const notCarried = draft.notCarried.map(oneLine);
  const warnings = [...doubts, ...renderConfig(value).warnings].map(oneLine);
  return { config: writeConfig(value, notCarried, warnings), notCarried, warnings };
}

/**
 * What `kube-addons init` does: a config that fits a cluster and keeps its DNS as it is. The snapshot is the output of
 * `kubectl get`, as YAML or JSON text or as objects. Throws an `InputError` if the DNS cannot be taken over.
 */
export function initConfig(snapshot: string | readonly object[]): InitResult {
  const text = typeof snapshot === 'string' ? snapshot : JSON.stringify(snapshot);
  return initFromManifests(readManifests([{ name: 'snapshot', text }]));
}
