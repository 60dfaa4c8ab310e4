import { unlessEmpty } from '../../kube/json';
import { formatProblem, mapProblems, mapTogether, type Problem, refuse } from '../../kube/problems';
import type { Labels, Toleration } from '../../kube/types';
import { documentsOf } from '../../manifests/objects';
import { piecesOf } from '../../manifests/pieces';
import type { Source } from '../../manifests/text';
import { readFunctionOptions } from '../../rewrite/place/kustomize-function';
import { placeSources } from '../../rewrite/place/manifests';
import { readPlaceOptions } from '../../rewrite/place/object';
import { patchDocuments } from '../../rewrite/place/patches';
import type { PlaceOptions } from '../../rewrite/place/schema';
import { parseArguments } from '../arguments';
import { EXIT, type Io, printWarnings } from '../io';
import { readManifestFiles } from '../manifest-files';
import { readSource, STANDARD_INPUT } from '../sources';

export const usage = `Usage: kube-addons place [FILE...] --control-plane MODE [OPTIONS]

Adds placement to the workloads in any manifests and prints them, with all else unchanged.
FILE may be a folder. Without one it reads standard input, so it is also a Helm post-renderer.

Placement
  --control-plane MODE        allow, prefer, require, avoid, or default for none of these
  --node-selector KEY=VALUE   A label that nodes must also have
  --toleration TAINT          One more taint to tolerate, as KEY[=VALUE][:EFFECT]
  --tolerate-uninitialized    Start on nodes that the cloud provider has not yet initialized
  --spread prefer|require     Spread replicas over nodes
  --priority-class NAME       The PriorityClass of the pods
  --qos guaranteed            Make CPU and memory requests equal their limits
  --default-cpu QUANTITY      The request of containers that state none; with --qos, the limit too
  --default-memory QUANTITY   The same for memory

Cluster
  --distribution NAME         kubeadm, k3s, talos, ...: decides the node role label and the taints
  --kubernetes-version X.Y    Leave out fields that this version lacks

Selection (default: every built-in workload). Repeat a flag, or separate values with commas.
  --kind KIND                 Only this kind. A custom resource is placed only if you name its kind
  --name NAME                 Only workloads with this name
  -l, --selector KEY=VALUE    Only workloads with this label, on the object itself and not its pods
  --exclude-kind KIND         Skip workloads of this kind
  --exclude-name NAME         Skip workloads with this name
  --exclude-selector KEY=VALUE
                              Skip workloads with this label

Output
  --patch                     Print kubectl patch commands for live objects (kubectl get -o yaml).
                              Exits 1 if a workload that needs a change cannot be patched.
  --kustomize-function        Run as a kustomize transformer, with the options in its spec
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
  'default-cpu': TEXT,
  'default-memory': TEXT,
  distribution: TEXT,
  'kubernetes-version': TEXT,
  kind: LIST,
  name: LIST,
  selector: { ...LIST, short: 'l' },
  'exclude-kind': LIST,
  'exclude-name': LIST,
  'exclude-selector': LIST,
  patch: { type: 'boolean' },
  'kustomize-function': { type: 'boolean' },
} as const;

type Flags = ReturnType<typeof parseArguments<typeof OPTIONS>>['values'];

const FLAG_OF_OPTION = new Map<unknown, keyof Flags>([
  ['controlPlane', 'control-plane'],
  ['nodeSelector', 'node-selector'],
  ['tolerations', 'toleration'],
  ['spread', 'spread'],
  ['priorityClassName', 'priority-class'],
  ['qos', 'qos'],
  ['cpu', 'default-cpu'],
  ['memory', 'default-memory'],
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
      /^([^=!]+)==?([^=]*)$/.exec(pair) ??
      refuse('usage', `${flag}: ${JSON.stringify(pair)} is not a label. Write KEY=VALUE.`);
    if ((labels.get(key) ?? value) !== value) refuse('usage', `${flag}: ${key} has two values. Keep one.`);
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
    refuse(
      'usage',
      '--control-plane is required. Use allow, prefer, require or avoid, or default to add only other options.',
    );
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
    defaultResources: unlessEmpty({ cpu: flags['default-cpu'], memory: flags['default-memory'] }),
    exclude: {
      kinds: split(flags['exclude-kind']),
      names: split(flags['exclude-name']),
      labels: labelsOf('--exclude-selector', flags['exclude-selector']),
    },
    kinds: split(flags.kind),
    names: split(flags.name),
    labels: labelsOf('--selector', flags.selector),
  } as PlaceOptions;
}

/** A problem with an option names the flag that the user typed. */
function withFlagName(problem: Problem): Problem {
  const flag = problem.file ? undefined : problem.path.map((key) => FLAG_OF_OPTION.get(key)).find(Boolean);
  const prefix = problem.path[0] === 'exclude' ? '--exclude-' : '--';
  return flag ? { ...problem, path: [], message: `${prefix}${flag}: ${problem.message}` } : problem;
}

/** Several files become one YAML stream, in which kubectl takes neither byte-order marks nor JSON values in a row. */
function joined(texts: readonly string[]): string {
  if (texts.length === 1) return texts.join('');
  return texts
    .flatMap((text) => piecesOf({ name: '', text }).map((piece) => piece.text))
    .map((text) => `${/^---\s/.test(text) ? '' : '---\n'}${text}${text.endsWith('\n') ? '' : '\n'}`)
    .join('');
}

function place(
  sources: readonly Source[],
  { settings, warnings }: ReturnType<typeof readPlaceOptions>,
  flags: Flags,
  io: Io,
): number {
  const patches = flags.patch && patchDocuments(mapTogether(sources, documentsOf).flat(), settings, warnings);
  const output = patches
    ? patches.commands.map((command) => `${command}\n`).join('')
    : joined(placeSources(sources, settings, warnings));

  printWarnings((flags['kustomize-function'] ? warnings : warnings.map(withFlagName)).map(formatProblem), io);
  io.stdout(output);
  if (patches && patches.skipped.length > 0) return EXIT.findings;
  if (patches && output === '') io.stderr('Nothing needs a patch.\n');
  return EXIT.fine;
}

export async function run(args: string[], io: Io): Promise<number> {
  const { values: flags, positionals: files } = parseArguments(args, OPTIONS);
  if (flags['kustomize-function']) {
    if (args.length > 1)
      refuse('usage', "--kustomize-function takes its options from the transformer's spec. Move them there.");
    const source = await readSource(STANDARD_INPUT, io);
    return place([source], readFunctionOptions(source), flags, io);
  }
  const options = mapProblems(() => readPlaceOptions(optionsOf(flags)), withFlagName);
  if (files.length === 0 && io.stdin().isTTY) refuse('usage', 'No manifests were given. Name files, or pipe them in.');
  const sources = await readManifestFiles(files.length > 0 ? files : [STANDARD_INPUT], io);
  return mapProblems(() => place(sources, options, flags, io), withFlagName);
}
