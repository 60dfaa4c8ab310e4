import { formatProblem, InputError, mapTogether, type Problem, refuse } from '../../kube/problems';
import type { Labels, Toleration } from '../../kube/types';
import { type Source, splitJsonValues } from '../../kube/yaml/read';
import { documentsOf } from '../../rewrite/place/documents';
import { placeSources } from '../../rewrite/place/manifests';
import { readPlaceOptions } from '../../rewrite/place/object';
import { patchDocuments } from '../../rewrite/place/patches';
import type { PlaceOptions } from '../../rewrite/place/schema';
import { parseArguments } from '../arguments';
import { EXIT, type Io, printWarnings } from '../io';
import { readSources, STANDARD_INPUT } from '../sources';

export const usage = `Usage: kube-addons place [FILE...] --control-plane MODE [OPTIONS]

Adds placement to the workloads in any manifests and prints them, with all else unchanged.
Without files it reads standard input, so it is also a Helm post-renderer.

Placement
  --control-plane MODE        allow, prefer, require, avoid, or default for none of these
  --node-selector KEY=VALUE   A label that nodes must also have
  --toleration TAINT          One more taint to tolerate, as KEY[=VALUE][:EFFECT]
  --tolerate-uninitialized    Start on nodes that the cloud provider has not yet initialized
  --spread prefer|require     Spread replicas over nodes
  --priority-class NAME
  --qos guaranteed            Make CPU and memory requests equal their limits

Cluster
  --distribution NAME         kubeadm, k3s, talos, ...: decides the role label and the taints
  --kubernetes-version X.Y    Leave out fields that this version lacks

Selection (every built-in workload without these; repeat a flag, or separate values with commas)
  --kind KIND                 Also the way to place a custom resource
  --name NAME
  -l, --selector KEY=VALUE    A label of the workload itself

Output
  --patch                     Print kubectl patch commands for live objects (kubectl get -o yaml).
                              Exits 1 if a workload that needs a change cannot be patched.
`;

const TEXT = { type: 'string' } as const;
const LIST = { type: 'string', multiple: true } as const;
const OPTIONS = {
  'control-plane': TEXT,
  'node-selector': LIST,
  toleration: LIST,
  'tolerate-uninitialized': { type: 'boolean' },
  spread: TEXT,
  'priority-class': TEXT,
  qos: TEXT,
  distribution: TEXT,
  'kubernetes-version': TEXT,
  kind: LIST,
  name: LIST,
  selector: { ...LIST, short: 'l' },
  patch: { type: 'boolean' },
} as const;

type Flags = ReturnType<typeof parseArguments<typeof OPTIONS>>['values'];

const FLAG_OF_OPTION = new Map<unknown, keyof Flags>([
  ['controlPlane', 'control-plane'],
  ['nodeSelector', 'node-selector'],
  ['tolerations', 'toleration'],
  ['spread', 'spread'],
  ['priorityClassName', 'priority-class'],
  ['qos', 'qos'],
  ['distribution', 'distribution'],
  ['kubernetesVersion', 'kubernetes-version'],
  ['kinds', 'kind'],
  ['names', 'name'],
  ['labels', 'selector'],
]);

const split = (values: string[] | undefined): string[] | undefined =>
  values?.flatMap((value) => value.split(',')).map((value) => value.trim());

function labelsOf(flag: string, pairs: string[] | undefined): Labels | undefined {
  const labels = new Map<string, string>();
  mapTogether(split(pairs) ?? [], (pair) => {
    const [, key = '', value = ''] =
      /^([^=!]+)==?([^=]*)$/.exec(pair) ?? refuse(`${flag}: ${JSON.stringify(pair)} is not a label. Write KEY=VALUE.`);
    if ((labels.get(key) ?? value) !== value) refuse(`${flag}: ${key} has two values. Keep one.`);
    labels.set(key, value);
  });
  return pairs && Object.fromEntries(labels);
}

// The spelling of `kubectl taint`.
function tolerationOf(taint: string): Toleration {
  const [, key, value, effect] = /^([^=:]*)(?:=([^:]*))?(?::(.*))?$/s.exec(taint) ?? [];
  return { key, operator: value === undefined ? 'Exists' : 'Equal', value, effect };
}

/** The values are as typed. The schema judges them. */
function optionsOf(flags: Flags): PlaceOptions {
  if (flags['control-plane'] === undefined) {
    refuse('--control-plane is required. Use allow, prefer, require or avoid, or default to add only other options.');
  }
  return {
    placement: {
      controlPlane: flags['control-plane'].toLowerCase(),
      nodeSelector: labelsOf('--node-selector', flags['node-selector']),
      tolerations: split(flags.toleration)?.map(tolerationOf),
      tolerateUninitialized: flags['tolerate-uninitialized'],
      spread: flags.spread?.toLowerCase(),
      priorityClassName: flags['priority-class'],
    },
    cluster: { distribution: flags.distribution?.toLowerCase(), kubernetesVersion: flags['kubernetes-version'] },
    qos: flags.qos?.toLowerCase(),
    kinds: split(flags.kind),
    names: split(flags.name),
    labels: labelsOf('--selector', flags.selector),
  } as PlaceOptions;
}

/** A problem with an option names the flag that the user typed. */
function naming(problem: Problem): Problem {
  const flag = problem.file ? undefined : problem.path.map((key) => FLAG_OF_OPTION.get(key)).find(Boolean);
  return flag ? { path: [], message: `--${flag}: ${problem.message}` } : problem;
}

/** Several files become one YAML stream, in which kubectl takes neither byte-order marks nor JSON values in a row. */
function joined(texts: readonly string[]): string {
  if (texts.length === 1) return texts.join('');
  return texts
    .flatMap((text) => splitJsonValues(text.replace(/^\ufeff/gm, '')))
    .map((text) => `${/^---\s/.test(text) ? '' : '---\n'}${text}${text.endsWith('\n') ? '' : '\n'}`)
    .join('');
}

async function readInput(files: string[], io: Io): Promise<Source[]> {
  if (files.length === 0 && io.stdin().isTTY) refuse('No manifests were given. Name files, or pipe them in.');
  return readSources(files.length > 0 ? files : [STANDARD_INPUT], io);
}

async function place(flags: Flags, files: string[], io: Io): Promise<number> {
  const { settings, warnings } = readPlaceOptions(optionsOf(flags));
  const sources = await readInput(files, io);
  const patches = flags.patch && patchDocuments(mapTogether(sources, documentsOf).flat(), settings, warnings);
  const output = patches
    ? patches.commands.map((command) => `${command}\n`).join('')
    : joined(placeSources(sources, settings, warnings));

  printWarnings(warnings.map(naming).map(formatProblem), io);
  io.stdout(output);
  if (patches && patches.skipped.length > 0) return EXIT.findings;
  if (patches && output === '') io.stderr('Nothing needs a patch.\n');
  return EXIT.fine;
}

export async function run(args: string[], io: Io): Promise<number> {
  const { values, positionals } = parseArguments(args, OPTIONS);
  try {
    return await place(values, positionals, io);
  } catch (error) {
    throw error instanceof InputError ? new InputError(error.problems.map(naming)) : error;
  }
}
