import { renderIngressGce } from '../../src';
import { errorsOf } from '../support/objects';

export const CREDENTIALS = {
  Secret: { type: 'Secret', secretName: 'glbc-key' },
  HostFile: { type: 'HostFile', path: '/etc/kubernetes/glbc-key.json' },
  NodeServiceAccount: { type: 'NodeServiceAccount' },
};

export const BACKEND = { image: 'registry.example/404-server:v1.41.1' };
export const REQUIRE = { placement: { controlPlane: 'require' } };
export const HOST_KEY = { ...REQUIRE, credentials: CREDENTIALS.HostFile };
export const HOST_CONF = {
  ...REQUIRE,
  credentials: { type: 'HostFile', path: '/etc/gce.conf', holds: 'gce.conf' },
  nodeTags: undefined,
};

export const BASE = {
  image: 'registry.example/glbc:v1.41.1',
  defaultBackend: BACKEND,
  credentials: CREDENTIALS.Secret,
  nodeTags: ['prod-node'],
};

export const render = (props: object = {}) => renderIngressGce({ ...BASE, ...props } as any);
export const errorsFor = (props: object) => errorsOf(() => render(props));
