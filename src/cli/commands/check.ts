import { checkObjects } from '../../check/check';
import type { Input } from '../../check/input/inventory';
import { isConfig, renderConfigSource } from '../../config';
import { readManifests } from '../../kube/manifests';
import { mapTogether, refuse } from '../../kube/problems';
import type { Source } from '../../kube/yaml/read';
import { oneOf, parseArguments } from '../arguments';
import { formatReport, jsonPieces } from '../check-output';
import { EXIT, type Io, printWarnings } from '../io';
import { readManifestFiles } from '../manifest-files';
import { readSnapshot, SNAPSHOT_OPTIONS } from '../snapshot';
import { STANDARD_INPUT } from '../sources';

const KINDS =
  'nodes,namespaces,pods,services,limitranges,deployments,daemonsets,statefulsets,poddisruptionbudgets,priorityclasses,runtimeclasses';

export const usage = `Usage: kube-addons check FILE... (--cluster SNAPSHOT | --live) [OPTIONS]

Says where each workload's pods can run, and what will go wrong.
FILE is a manifest, a folder of them, an addons.yaml, or - for standard input.

  --cluster SNAPSHOT     Output of kubectl get, with the nodes; may be repeated
  --live                 Fetch the snapshot, read-only, with your kubectl
  --context NAME         The kubectl context for --live
  -n, --namespace NAME   For objects that name none (default: default)
  --format text|json     Default: text
  --ignore RULE[,RULE]   Leave out a rule's findings; may be repeated
  --strict               Fail on warnings too

Exit codes: 0 fine, 1 an error that is not ignored, 2 bad input or usage.
Every verdict other than fits, unknown included, is an error.
`;

const OPTIONS = {
  ...SNAPSHOT_OPTIONS,
  namespace: { type: 'string', short: 'n' },
  format: { type: 'string', default: 'text' },
  ignore: { type: 'string', multiple: true },
  strict: { type: 'boolean' },
} as const;

function inputsOf(source: Source, io: Io): Input[] {
  if (!isConfig(source)) {
    const manifests = readManifests([source]);
    // A chart may render an empty file, but an empty pipe means that something before it failed.
    if (manifests.length > 0 || source.name !== 'standard input') return manifests;
    refuse('is empty, so there is nothing to check. See whether the command before it failed.', { file: source.name });
  }
  const { addons, warnings, lineAt } = renderConfigSource(source);
  printWarnings(warnings, io);
  return addons.flatMap(({ path, objects }) =>
    objects.map((object) => ({ object, file: source.name, config: { path, lineAt } })),
  );
}

export async function run(args: string[], io: Io): Promise<number> {
  const { values, positionals } = parseArguments(args, OPTIONS);
  const format = oneOf('--format', values.format, ['text', 'json']);
  if (positionals.length === 0) refuse('Name what to check: files, folders, or - for standard input.');
  if (positionals.includes(STANDARD_INPUT) && values.cluster?.includes(STANDARD_INPUT)) {
    refuse('Standard input can hold the manifests or the snapshot, not both. Put one in a file.');
  }
  const ignore = (values.ignore ?? []).flatMap((ids) => ids.toLowerCase().split(/[\s,]+/)).filter(Boolean);

  const manifests = await readManifestFiles(positionals, io);
  const snapshot = await readSnapshot(values, [[KINDS, '-A']], io);
  const [wanted = [], live = []] = mapTogether(
    [() => mapTogether(manifests, (source) => inputsOf(source, io)).flat(), () => readManifests(snapshot)],
    (read) => read(),
  );
  const report = checkObjects(wanted, live, { namespace: values.namespace, strict: values.strict, ignore });

  if (format === 'json') for (const piece of jsonPieces(report)) io.stdout(piece);
  else io.stdout(formatReport(report, io.isTerminal() && !io.env.NO_COLOR && io.env.TERM !== 'dumb'));
  return report.passed ? EXIT.fine : EXIT.findings;
}
