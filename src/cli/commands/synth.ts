import '../without-jit';
import { renderConfigSource, renderKopsSource } from '../../config';
import { refuse } from '../../kube/problems';
import { LIMITS } from '../../manifests/limits';
import { toYaml, toYamlDocument } from '../../kube/yaml/write';
import { parseArguments } from '../arguments';
import { EXIT, type Io, printWarnings } from '../io';
import { readSource } from '../sources';

export const usage = `Usage: kube-addons synth [FILE] [--out DIR | --kops]

Turns a config into manifests, in an order that one kubectl apply accepts.
FILE is YAML or JSON: addons.yaml if omitted, or - for standard input.

  --out DIR   Write one file for each add-on into DIR, and remove those that an
              earlier run wrote there and this config no longer gives
  --kops      Print the spec.kubeDNS that places kOps' own CoreDNS instead

Example: kube-addons synth | kubectl apply --server-side -f -
`;

export async function run(args: string[], io: Io): Promise<number> {
  const { values, positionals } = parseArguments(args, { out: { type: 'string' }, kops: { type: 'boolean' } });
  if (positionals.length > 1)
    refuse('usage', `synth takes one config, and was given ${positionals.length}. Run it once for each.`);
  if (values.kops && values.out !== undefined)
    refuse('usage', '--kops prints a fragment to paste, not manifests. Leave out --out.');
  const source = await readSource(positionals[0] ?? 'addons.yaml', io, LIMITS.configBytes);

  if (values.kops) {
    const { fragment, warnings } = renderKopsSource(source);
    printWarnings(warnings, io);
    io.stdout(toYamlDocument(fragment));
    return EXIT.fine;
  }
  const { objects, warnings } = renderConfigSource(source);
  printWarnings(warnings, io);
  if (values.out === undefined) {
    io.stdout(toYaml(objects));
  } else {
    // eslint-disable-next-line @typescript-eslint/no-require-imports -- most runs can do without the modules it loads
    const { writeFolder } = require('../synth-folder') as typeof import('../synth-folder');
    await writeFolder(values.out, objects, io);
  }
  return EXIT.fine;
}
