import type { Context } from '../../../workload/context';
import type { CoreDnsSettings } from '../schema';
import { composeCorefile, CONFIG_FOLDER, USUAL_PORTS, zoneFileName } from './compose';
import { readCorefile } from './read';
import { type CorefileNeeds, needsOf, reviewCorefile, type ReviewSetting } from './review';
import { type CorefileProps, corefileShape } from './schema';
import { writeCorefile } from './syntax';

export interface Corefile extends CorefileNeeds {
  text: string;
}

/** The same text whichever editor saved it. */
export function tidyText(text: string): string {
  return text
    .replace(/^\ufeff/, '')
    .replaceAll('\r\n', '\n')
    .replace(/(?<!\n)$/, '\n');
}

function providedPaths({ files = {}, zones = {}, volumeMounts = [] }: CoreDnsSettings): string[] {
  const names = ['Corefile', ...Object.keys(files), ...Object.keys(zones).map(zoneFileName)];
  return [
    ...names.map((name) => `${CONFIG_FOLDER}/${name}`),
    ...volumeMounts.map(({ mountPath }) => mountPath.replace(/\/$/, '')),
  ];
}

/** The Corefile, written from the typed props or taken verbatim, and checked either way. */
export function resolveCorefile(
  { props, diagnostics }: Context<CoreDnsSettings>,
  target: Pick<ReviewSetting, 'version' | 'serviceAddresses' | 'isClusterDns'>,
): Corefile {
  const setting = {
    ...target,
    isOwnImage: props.image !== undefined,
    providedPaths: providedPaths(props),
    diagnostics,
  };
  if (props.corefile === undefined) {
    const blocks = composeCorefile(props, props.drainSeconds, diagnostics);
    return { text: writeCorefile(blocks), ...reviewCorefile(blocks, { ...setting, path: ['plugins'] }) };
  }

  for (const prop of Object.keys(corefileShape).filter((it) => props[it as keyof CorefileProps] !== undefined)) {
    diagnostics.error(
      [prop],
      'has no effect beside corefile, which is used as it is. Write it there, or remove corefile.',
    );
  }
  const text = tidyText(props.corefile);
  const blocks = readCorefile(text);
  if (Array.isArray(blocks)) return { text, ...reviewCorefile(blocks, { ...setting, path: ['corefile'] }) };

  diagnostics.error(['corefile'], `line ${blocks.line}: ${blocks.cause}, so CoreDNS would not start. Correct it.`);
  // Nothing more is said about a text that could not be read.
  return { text, ...needsOf([]), metricsPort: USUAL_PORTS.prometheus, lameduckSeconds: props.drainSeconds };
}
