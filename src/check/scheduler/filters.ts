/** Why a node refuses a pod, in the order in which they are tried. */
export const FILTER = {
  nodeName: 1,
  nodeSelector: 2,
  nodeAffinity: 3,
  cordon: 4,
  taint: 5,
  volume: 6,
  hostPort: 7,
  resources: 8,
  podAntiAffinity: 9,
  podAffinity: 10,
  spread: 11,
} as const;

export type Filter = (typeof FILTER)[keyof typeof FILTER];

export const FILTER_RULES: Record<Filter, string> = {
  [FILTER.nodeName]: 'node-name',
  [FILTER.nodeSelector]: 'node-selector',
  [FILTER.nodeAffinity]: 'node-affinity',
  [FILTER.cordon]: 'cordoned-node',
  [FILTER.taint]: 'untolerated-taint',
  [FILTER.volume]: 'unavailable-volume',
  [FILTER.hostPort]: 'host-port-conflict',
  [FILTER.resources]: 'insufficient-resources',
  [FILTER.podAntiAffinity]: 'pod-anti-affinity',
  [FILTER.podAffinity]: 'pod-affinity',
  [FILTER.spread]: 'topology-spread',
};
