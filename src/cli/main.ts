import { formatProblem, InputError, refuse } from '../kube/problems';
import { suggest } from '../schema/explain';
import { type Command, EXIT, type Io, printable } from './io';

// Loaded on demand, so that each command starts without the others' code.
/* eslint-disable @typescript-eslint/no-require-imports */
const COMMANDS = new Map<string, () => Command>([
  ['synth', () => require('./commands/synth') as Command],
  ['init', () => require('./commands/init') as Command],
  ['check', () => require('./commands/check') as Command],
  ['status', () => require('./commands/status') as Command],
  ['place', () => require('./commands/place') as Command],
  ['migrate', () => require('./commands/migrate') as Command],
]);
/* eslint-enable @typescript-eslint/no-require-imports */

const USAGE = `Usage: kube-addons COMMAND [OPTIONS]

  synth     Turn addons.yaml into manifests for kubectl
  init      Print a config that takes over a cluster's CoreDNS or Traefik
  check     Say where manifests' pods can run, and what will go wrong
  status    Say whether the running add-ons are healthy, and what to do if not
  place     Add control plane placement to any manifests
  migrate   Move manifests from the old node role key to the new one

kube-addons COMMAND --help explains each. Nothing is ever written to a cluster.
Exit codes: 0 fine, 1 findings, 2 bad input or usage.
`;

const isHelp = (arg: string): boolean => arg === '--help' || arg === '-h';

async function dispatch([name, ...args]: string[], io: Io, version: string): Promise<number> {
  if (name === undefined) {
    io.stderr(USAGE);
    return EXIT.badInput;
  }
  if (isHelp(name) || name === 'help' || name === '--version') {
    io.stdout(name === '--version' ? `${version}\n` : USAGE);
    return EXIT.fine;
  }
  const load =
    COMMANDS.get(name) ?? refuse('usage', `${name} is not a command. ${suggest(name, [...COMMANDS.keys()])}`);
  const command = load();
  if (!args.some(isHelp)) return command.run(args, io);
  io.stdout(command.usage);
  return EXIT.fine;
}

/** Runs one command line and returns its exit code. */
export async function main(args: string[], given: Io, version: string): Promise<number> {
  const io: Io = { ...given, stderr: (text) => given.stderr(printable(text)) };
  try {
    return await dispatch(args, io, version);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    io.stderr(error.problems.map((problem) => `error: ${formatProblem(problem)}\n`).join(''));
    return EXIT.badInput;
  }
}
