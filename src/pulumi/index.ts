import './peers';

export type { AddonComponent } from './component';
export { CoreDns, type CoreDnsArgs } from './coredns';
export { IngressGce, type IngressGceArgs } from './ingress-gce';
export { Traefik, type TraefikArgs } from './traefik';
export { placeWorkloads } from './transform';
