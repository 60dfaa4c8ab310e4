import { initFromManifests } from '../../init';
import { FIRST_QUERY, secondQuery, SNAPSHOT_QUERY } from '../../init/queries';
import { readManifests } from '../../kube/manifests';
import { refuse } from '../../kube/problems';
import { parseArguments } from '../arguments';
import { EXIT, type Io, printWarnings } from '../io';
import { readSnapshot, SNAPSHOT_OPTIONS } from '../snapshot';

export const usage = `Usage: kube-addons init (--cluster FILE | --live [--context NAME])

Prints a config that fits a cluster and keeps its DNS as it is. What it cannot
carry over is listed in the config's comments and on standard error.

  --cluster FILE   A snapshot in YAML or JSON, or - for standard input. Repeatable
  --live           Read the cluster through your kubectl. Never reads Secrets
  --context NAME   The kubectl context for --live

To take a snapshot:
  kubectl get ${SNAPSHOT_QUERY.join(' ')} -o json

Example: kube-addons init --live > addons.yaml
`;

export async function run(args: string[], io: Io): Promise<number> {
  const { values, positionals } = parseArguments(args, SNAPSHOT_OPTIONS);
  if (positionals.length > 0)
    refuse(`init does not take ${positionals[0]} on its own. Put --cluster before each snapshot.`);

  const manifests = readManifests(await readSnapshot(values, [values.live ? FIRST_QUERY : SNAPSHOT_QUERY], io));
  const rest = values.live ? readManifests(await readSnapshot(values, [secondQuery(manifests)], io)) : [];
  const { config, notCarried, warnings } = initFromManifests([...manifests, ...rest]);

  printWarnings(warnings, io);
  for (const line of notCarried) io.stderr(`not carried over: ${line}\n`);
  io.stdout(config);
  return EXIT.fine;
}
