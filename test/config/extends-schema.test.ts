import Ajv from 'ajv';
import { configFileJsonSchema } from '../../scripts/generate/config-file';

const accepts = new Ajv({ strict: false, logger: false }).compile(JSON.parse(JSON.stringify(configFileJsonSchema())));
const partial = { ingressGce: { replicas: 3 }, traefik: [{ name: 'public', replicas: null }], coreDns: false };

test.each([
  [{ extends: 'base.yaml', ...partial }, true],
  [{ extends: ['a.yaml', 'b.yaml'], 'x-shared': { any: 1 } }, true],
  [{ 'x-shared': 1, coreDns: {} }, true],
  [partial, false],
  [{ extends: 1 }, false],
  [{ extends: 'base.yaml', traefik: { replicaz: 3 } }, false],
  [{ extends: 'base.yaml', traefik: { replicas: 'many' } }, false],
])('the JSON Schema answers %j with %s', (config, expected) => {
  expect(accepts(config)).toBe(expected);
});
