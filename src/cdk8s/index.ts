import './peers';

export type { AddonConstruct } from './addon-construct';
export { CoreDns } from './coredns';
export { IngressGce } from './ingress-gce';
export { placeWorkloads } from './place';
export type * from './props';
export { Traefik } from './traefik';
