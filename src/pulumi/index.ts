import './peers';

export { Addon, type AddonArgs } from './addon';
export type { Addresses } from './addresses';
export type { AddonComponent } from './component';
export { CoreDns, type CoreDnsArgs } from './coredns';
export { AddonGroup, type AddonGroupArgs } from './group';
export { IngressGce, type IngressGceArgs } from './ingress-gce';
export { checkStack } from './policy';
export { Traefik, type TraefikArgs } from './traefik';
export { placeWorkloads } from './transform';
