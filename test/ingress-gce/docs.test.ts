import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { renderConfig } from '../../src';
import { gceConfShape } from '../../src/addons/ingress-gce/schema';
import { ingressGce } from '../../src/addons/ingress-gce';
import { renderAddon } from '../../src/workload/render';
import { errorsOf } from '../support/objects';
import { BASE } from './support';

const page = readFileSync(join(__dirname, '../../docs/ingress-gce.md'), 'utf8');
const blocks = (language: string) =>
  [...page.matchAll(new RegExp(`\`\`\`${language}\n(.*?)\n\`\`\``, 'gs'))].map((it) => it[1]!);

test('the configs give no warning', () => {
  expect(blocks('yaml').map((config) => renderConfig(config).warnings)).toEqual([[], []]);
});

test('the refusal is the real one', () => {
  const errors = errorsOf(() => renderConfig(blocks('yaml')[1]!.replace('require', 'allow')));
  expect(errors).toEqual(blocks('text').map((text) => `config:2: ${text}`));
});

test('every role and every setting of gce.conf is listed', () => {
  const names = [...Object.keys(renderAddon(ingressGce, BASE).roles), ...Object.keys(gceConfShape)];
  expect(names.filter((name) => !page.includes(`\`${name}\``))).toEqual([]);
});
