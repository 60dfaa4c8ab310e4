import { apiGroupOf } from '../../kube/pod-spec';
import type { Reason } from './advice';
import { type Member, textOf } from '../../manifests/tree';

/** The way by which the walk reached a node. An aliased node is reached by several. */
export interface Place {
  /** The keys that lead here, without list indexes. */
  names: readonly string[];
  /** Inside one of Kubernetes' own kinds, whose fields are known. */
  isBuiltIn?: boolean;
  /** Directly beside `containers`. */
  isInPodSpec?: boolean;
  isThroughAlias?: boolean;
  /** Inside a list or mapping that aliases refer to. */
  isShared?: boolean;
  /** Why nothing here may be edited. */
  frozen?: Reason;
  /** A JSON patch goes on to address these lists by index. */
  isIndexed?: boolean;
}

const nameOf = ({ names }: Place): string => names.at(-1) ?? '';

// Charts and operators vary the names: extraTolerations, controllerNodeSelector, node_selector.
export const isTolerations = (place: Place): boolean => /tolerat/i.test(nameOf(place));
export const isTaints = (place: Place): boolean => /taint/i.test(nameOf(place)) && !isTolerations(place);
export const isTerms = (place: Place): boolean =>
  /^(?:nodeSelectorTerms|preferredDuringSchedulingIgnoredDuringExecution)$/.test(nameOf(place));

const NOT_NODES = /^(?:pod(?:Anti)?Affinity|topologySpreadConstraints|(?:pod|namespace|object|endpoint)Selector)$/;

function selectsOtherThings({ names, isBuiltIn }: Place): boolean {
  return names.some((name) => NOT_NODES.test(name) || (isBuiltIn && name === 'selector'));
}

export const isNodeRequirements = (place: Place): boolean =>
  /^match_?expressions$/i.test(nameOf(place)) && !selectsOtherThings(place);

export const isNodeSelector = (place: Place): boolean =>
  /node[-_]?selectors?(?:labels)?$/i.test(nameOf(place)) ||
  (/^match_?labels$/i.test(nameOf(place)) && !selectsOtherThings(place));

/** Bitnami's charts make an `In` requirement of this key. */
export const isPresetKey = ({ names }: Place): boolean =>
  names.at(-1) === 'key' && names.at(-2) === 'nodeAffinityPreset';

/** The place of the value under one key of a mapping. */
export function enter(place: Place, name: string, fields: ReadonlyMap<string, Member>): Place {
  const apiVersion = textOf(fields.get('apiVersion')?.value);
  let frozen = place.frozen;
  if (name === 'kubectl.kubernetes.io/last-applied-configuration' || name === 'managedFields') frozen = 'record';
  if (fields.has('sops') && place.names.length === 0) frozen = 'encrypted';
  return {
    ...place,
    names: [...place.names, name],
    isBuiltIn: apiVersion === undefined ? place.isBuiltIn : /^[^.]*$|\.k8s\.io$/.test(apiGroupOf(apiVersion)),
    isInPodSpec: fields.has('containers'),
    frozen,
  };
}

/** Why a use that no rule knows is left alone. */
export function reasonAt(place: Place): Reason {
  const nearest = place.names.slice(-2);
  if (nearest.some((name) => isTaints({ names: [name] }))) return 'taint';
  if (/^topologyKeys?$/.test(nameOf(place))) return 'topology';
  if (selectsOtherThings(place)) return 'not-nodes';
  // `x-labels` and `.labels` only hold anchors.
  return /^(?!x-|\.).*labels?$/i.test(nameOf(place)) ? 'label' : 'unknown';
}
