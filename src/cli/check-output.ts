import type { CheckReport, Finding, Verdict, WorkloadReport } from '../check';
import { plural } from '../check/words';

const WIDTH = 80;
/** Past this many workloads, the grid leaves out those that fit. */
const MOST_ROWS = 40;

const COLOURS = { red: 31, green: 32, yellow: 33, bold: 1 } as const;
type Paint = (colour: keyof typeof COLOURS, text: string) => string;

const VERDICTS: Record<Verdict, [word: string, colour: keyof typeof COLOURS]> = {
  fits: ['yes', 'green'],
  'does-not-fit': ['no', 'red'],
  unknown: ['unknown', 'yellow'],
};
const REFUSALS: Record<string, string> = {
  'node-name': 'name',
  'node-selector': 'selector',
  'node-affinity': 'affinity',
  'cordoned-node': 'cordon',
  'untolerated-taint': 'taint',
  'host-port-conflict': 'port',
  'insufficient-resources': 'room',
  'pod-anti-affinity': 'anti-aff',
  'pod-affinity': 'pod-aff',
  'topology-spread': 'spread',
};
const SHORT_KINDS: Record<string, string> = {
  Deployment: 'deploy',
  DaemonSet: 'ds',
  StatefulSet: 'sts',
  ReplicaSet: 'rs',
  ReplicationController: 'rc',
};

// Names come from other people's files, and must not reach the terminal as commands.
const printable = (text: string): string => text.replace(/\p{Cc}/gu, ' ');

/** Breaks at spaces. A word longer than a line, such as a path, stays whole so that it can be copied. */
function wrap(text: string, indent: string, hanging = indent): string[] {
  const [first, ...words] = printable(text).split(' ');
  const lines = [`${indent}${first}`];
  for (const word of words) {
    const longer = `${lines.at(-1)} ${word}`;
    if (longer.length <= WIDTH) lines[lines.length - 1] = longer;
    else lines.push(hanging + word);
  }
  return lines;
}

function shorten(text: string, width: number): string {
  const head = Math.floor(width / 3);
  return text.length <= width ? text : `${text.slice(0, head)}…${text.slice(head + 1 - width)}`;
}

function gridOf({ workloads, nodeGroups }: CheckReport, paint: Paint): string[] {
  const shown = workloads.length > MOST_ROWS ? workloads.filter(({ verdict }) => verdict !== 'fits') : workloads;
  const hidden =
    shown.length < workloads.length
      ? [`(${plural(workloads.length - shown.length, 'workload')} that fit not shown)`]
      : [];
  const cellsOf = ({ kind, namespace, name, schedulable, replicas, verdict, groups }: WorkloadReport): string[] => [
    printable(`${SHORT_KINDS[kind] ?? kind.toLowerCase()} ${namespace}/${name}`),
    `${schedulable}/${replicas}`,
    VERDICTS[verdict][0],
    ...groups.map(
      ({ eligible, refusedBy = '' }, index) => REFUSALS[refusedBy] ?? `${eligible}/${nodeGroups[index]?.nodes}`,
    ),
  ];
  const header = ['WORKLOAD', 'PODS', 'FITS', ...nodeGroups.map(({ name }) => name)];
  const rows = [header, ...shown.map(cellsOf)];
  const widths = header.map((_, column) => rows.reduce((width, row) => Math.max(width, row[column]?.length ?? 0), 0));
  const others = widths.slice(1).reduce((sum, width) => sum + width + 2, 0);
  widths[0] = Math.min(widths[0] ?? 0, WIDTH - others);

  const lines = rows.map((row, index) => {
    const verdict = shown[index - 1]?.verdict;
    const cells = row.map((cell, column) => {
      const text = shorten(cell, widths[column] ?? 0).padEnd(widths[column] ?? 0);
      return verdict && column === 2 ? paint(VERDICTS[verdict][1], text) : text;
    });
    const line = cells.join('  ').trimEnd();
    return verdict ? line : paint('bold', line);
  });
  const legend = nodeGroups.flatMap(({ name, nodes, taints }) => {
    const count = plural(nodes, name.startsWith('control') ? 'control plane node' : 'node');
    return wrap(`${name}: ${count}${taints.length > 0 ? `, tainted ${taints.join(', ')}` : ''}`, '', '  ');
  });
  return [...(shown.length > 0 ? lines : []), ...hidden, '', ...legend, ''];
}

function linesOf({ rule, severity, object, message, remedy, file, line }: Finding, paint: Paint): string[] {
  const [first = '', ...rest] = wrap(`${severity} ${rule}: ${object}`, '', '  ');
  return [
    paint(severity === 'error' ? 'red' : 'yellow', severity) + first.slice(severity.length),
    ...rest,
    `  at ${printable(`${file}:${line}`)}`,
    ...wrap(message, '  '),
    ...wrap(`Fix: ${remedy}`, '  '),
    '',
  ];
}

export function formatReport(report: CheckReport, usesColour: boolean): string {
  const paint: Paint = (colour, text) => (usesColour ? `\x1b[${COLOURS[colour]}m${text}\x1b[0m` : text);
  const { workloads, findings, notes, passed } = report;
  const fitting = workloads.filter(({ verdict }) => verdict === 'fits').length;
  const count = (severity: string): string =>
    plural(findings.filter((it) => it.severity === severity).length, severity);
  const summary = `${fitting} of ${plural(workloads.length, 'workload')} ${workloads.length === 1 ? 'fits' : 'fit'}; ${count('error')}, ${count('warning')}.`;
  return [
    ...(workloads.length > 0 ? gridOf(report, paint) : []),
    ...findings.flatMap((finding) => linesOf(finding, paint)),
    ...notes.flatMap((note) => wrap(`note: ${note}`, '', '  ')),
    paint(passed ? 'green' : 'red', summary),
    '',
  ].join('\n');
}

/** JSON in pieces, one workload or finding a line: on a large cluster the whole would not fit in a string. */
export function* jsonPieces(report: CheckReport): Generator<string> {
  const { passed, ...lists } = report;
  yield `{\n  "passed": ${passed}`;
  for (const [key, items] of Object.entries<unknown[]>(lists)) {
    yield `,\n  "${key}": [`;
    for (const [index, item] of items.entries()) yield `${index > 0 ? ',' : ''}\n    ${JSON.stringify(item)}`;
    yield items.length > 0 ? '\n  ]' : ']';
  }
  yield '\n}\n';
}
