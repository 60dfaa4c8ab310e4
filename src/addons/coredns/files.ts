import type { Labels } from '../../kube/types';
import type { Context } from '../../workload/context';
import { revisionFiles } from '../../workload/pod';
import { type Corefile, tidyText } from './corefile';
import { canonicalZone } from './corefile/syntax';
import { zoneFileName } from './corefile/zones';
import { NODE_HOSTS_SOURCE } from './k3s';
import { type CoreDnsSettings, fileName } from './schema';

function checkZoneFile({ props, diagnostics }: Context<CoreDnsSettings>, zone: string, text: string): void {
  const [name, path] = [zoneFileName(zone), ['zones', zone]];
  if (!fileName.safeParse(name).success) {
    diagnostics.error(
      'invalid-value',
      path,
      'cannot be used in a file name. It must have at most 60 characters and end in a letter or digit. Use files and serverBlocks instead.',
    );
  }
  if (props.files?.[name] !== undefined) {
    diagnostics.error(
      'conflicting-props',
      path,
      `is stored in the file ${name}, and files has one of that name. Rename the one in files.`,
    );
  }
  if (!/\sSOA\s/i.test(text)) {
    diagnostics.error('invalid-zone-file', path, 'has no SOA record, so CoreDNS would not serve it. Add one.');
  }
  const owner = /^([\w.-]+\.)[ \t]+(?:\w+[ \t]+){0,2}SOA\s/im.exec(text)?.[1];
  if (owner && canonicalZone(owner) !== canonicalZone(zone)) {
    diagnostics.warn(
      'invalid-zone-file',
      path,
      `has the SOA record of ${owner}, which CoreDNS refuses from 1.15.0. Begin that record with @.`,
    );
  }
}

/** The files in CoreDNS's folder: the sources of its volume, and the annotations that hold those given as text. */
export function configFiles(
  context: Context<CoreDnsSettings>,
  { content }: Corefile,
): { podAnnotations: Labels; sources: object[] } {
  const { files, zones = {}, k3sFiles } = context.props;
  const texts: Record<string, string> = {};
  const followed: object[] = [];
  for (const [name, file] of Object.entries({ Corefile: content, ...files })) {
    if (typeof file === 'string') texts[name] = file;
    else followed.push({ configMap: { name: file.configMap, items: [{ key: name, path: name }] } });
  }
  for (const [zone, text] of Object.entries(zones)) {
    checkZoneFile(context, zone, text);
    texts[zoneFileName(zone)] = tidyText(text);
  }
  const { podAnnotations, source } = revisionFiles(texts);
  const own = Object.keys(texts).length > 0 ? [source] : [];
  return { podAnnotations, sources: [...own, ...followed, ...(k3sFiles ? [NODE_HOSTS_SOURCE] : [])] };
}
