import './peers';

export { Addon } from './addon';
export type { AddonConstruct } from './addon-construct';
export { checkManifests } from './check';
export { CoreDns } from './coredns';
export { type AddonDefaults, setAddonDefaults } from './defaults';
export { IngressGce } from './ingress-gce';
export { placeWorkloads } from './place';
export type * from './props';
export { Traefik } from './traefik';
