import { Construct, type IConstruct } from 'constructs';
import * as z from 'zod/mini';
import { plainCopy } from '../kube/json';
import { refuse } from '../kube/problems';
import { clusterSchema } from '../placement/cluster';
import { placementSchema } from '../placement/schema';
import type { AddonsConfig } from '../schema/props';
import { parse } from '../schema/validate';
import { withSharedSettings } from '../workload/shared-settings';
import { within } from './report';

export type AddonDefaults = Pick<AddonsConfig, 'cluster' | 'placement'>;

const schema = z.partial(z.strictObject({ cluster: clusterSchema, placement: placementSchema }));

const DEFAULTS = new WeakMap<IConstruct, AddonDefaults>();
/** The scopes whose defaults have been read, and the path of what first read them. */
const READERS = new WeakMap<IConstruct, string>();

export function checkScope(scope: IConstruct): void {
  if (!Construct.isConstruct(scope))
    refuse('wrong-type', 'is not a construct. Give an app, a chart, or a part of one.', { path: ['scope'] });
}

/**
 * Sets `cluster` and `placement` for every add-on that is then made under a scope. An add-on's own props, and a nearer
 * scope, replace them key by key. A scope with a `cluster` is one cluster: its add-ons must not clash, even across charts.
 */
export function setAddonDefaults(scope: IConstruct, defaults: AddonDefaults): void {
  checkScope(scope);
  within(scope.node.path, () => {
    parse(schema, defaults);
    if (DEFAULTS.has(scope))
      refuse('conflicting-props', 'This scope has add-on defaults already. Give them all in one call.');
    const reader = READERS.get(scope);
    if (reader !== undefined)
      refuse('no-effect', `setAddonDefaults comes too late for ${reader}, which already exists. Call it first.`);
  });
  DEFAULTS.set(scope, plainCopy(defaults));
}

/** Props over the defaults of a scope and those around it. */
export function withDefaults(props: unknown, scope: IConstruct, reader: string): unknown {
  const { scopes } = scope.node;
  for (const it of scopes) if (!READERS.has(it)) READERS.set(it, reader);
  return scopes.reduceRight((own, it) => withSharedSettings(own, DEFAULTS.get(it)), props);
}

/** The nearest scope that says which cluster it is. */
export const declaredClusterOf = (construct: IConstruct): IConstruct | undefined =>
  construct.node.scopes.findLast((it) => DEFAULTS.get(it)?.cluster);

const clusterFactsOf = (scope: IConstruct): Record<string, unknown> =>
  Object.assign({}, ...scope.node.scopes.map((it) => DEFAULTS.get(it)?.cluster), { imageRegistry: undefined });

/** Whether one declared cluster lies inside the other and contradicts nothing of it, so that both may be one. */
export function mayBeOneCluster(one: IConstruct, other: IConstruct): boolean {
  if (!one.node.scopes.includes(other) && !other.node.scopes.includes(one)) return false;
  const facts = clusterFactsOf(other);
  return Object.entries(clusterFactsOf(one)).every(([key, value]) => (facts[key] ?? value) === (value ?? facts[key]));
}
