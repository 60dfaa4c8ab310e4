import { ADDONS } from '../../src/addons';

const SMALLEST_PROPS: Record<string, object> = {
  coreDns: { cluster: { distribution: 'kubeadm' }, bundledDnsDisabled: true },
  traefik: { expose: { type: 'LoadBalancer' } },
  ingressGce: {
    image: 'registry.example/glbc:own',
    credentials: { type: 'NodeServiceAccount' },
    defaultBackend: { image: 'registry.example/404:v1' },
  },
};

/** The registry as a table for tests. An add-on that has required props needs its smallest ones above. */
export const EVERY_ADDON = ADDONS.map((addon) => ({
  addon,
  key: addon.key,
  className: addon.key.replace(/^./, (first) => first.toUpperCase()),
  props: (SMALLEST_PROPS[addon.key] ?? {}) as any,
}));
