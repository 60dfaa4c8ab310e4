import { coreDns } from './coredns';
import { adoption as coreDnsAdoption } from './coredns/adopt';
import type { AdoptableAddon } from './description';
import { traefik } from './traefik';
import { adoption as traefikAdoption } from './traefik/adopt';

/** In the order of the registry, and apart from it so that only `init` loads the code that reads a running add-on. */
export const ADOPTABLE: readonly AdoptableAddon[] = [
  { ...coreDns, adoption: coreDnsAdoption },
  { ...traefik, adoption: traefikAdoption },
];
