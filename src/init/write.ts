import { toYamlDocument } from '../kube/yaml/write';

const SCHEMA_LINE = '# yaml-language-server: $schema=./node_modules/kube-addons/lib/addons.schema.json\n';
const COMMENT_WIDTH = 110;

/** The comment above a line of the config, by how that line begins. */
const COMMENTS = new Map([
  ['  image', 'The image that runs now. Remove this line to follow our default.'],
  ['  version', 'The CoreDNS that runs now. Remove this line to follow our default.'],
  ['  placement', 'controlPlane is one of default, allow, prefer, require and avoid.'],
  ['  resources', 'As they are now. Remove them for our defaults, which are guaranteed on the control plane.'],
  ['  corefile', 'From now on, edit the Corefile here. Edits to a ConfigMap no longer reach it.'],
  ['  files', 'Beside the Corefile. A file with configMap keeps following that ConfigMap.'],
  ['  patch', 'What the live objects need and no prop says.'],
]);

/** Text from the cluster, made safe for one line of a comment or a terminal. */
export function oneLine(text: string): string {
  return text.replace(/[\p{Cc}\p{Cs}\p{Cf}\u2028\u2029\ufffe\uffff]/gu, (character) =>
    character === '\n' ? '\\n' : `\\u{${character.codePointAt(0)?.toString(16)}}`,
  );
}

function section(heading: string, items: readonly string[]): string {
  const bullet = (item: string): string => {
    const lines = item.match(new RegExp(String.raw`\S.{0,${COMMENT_WIDTH}}(?= |$)|\S+`, 'gu')) ?? [];
    return `# - ${lines.join('\n#   ')}\n`;
  };
  return items.length > 0 ? `#\n# ${heading}\n${items.map(bullet).join('')}` : '';
}

export function writeConfig(config: object, notCarried: readonly string[], warnings: readonly string[]): string {
  // Text inside a value is indented further than any of these keys, so it never takes a comment.
  const body = toYamlDocument(config).replace(/^( {2}\w+):/gm, (line, key: string) =>
    COMMENTS.has(key) ? `  # ${COMMENTS.get(key)}\n${line}` : line,
  );
  return (
    SCHEMA_LINE +
    '# Written by kube-addons init. It holds only what differs from the defaults.\n' +
    section('Before you apply:', warnings) +
    section('Not carried over:', notCarried) +
    body
  );
}
