import type { Diagnostics } from '../../../kube/problems';
import { DNS_PORT } from './listeners';
import type { CorefileProps } from './schema';
import { canonicalZone } from './syntax';

export const isWithin = (name: string, zone: string): boolean =>
  `.${canonicalZone(name)}`.endsWith(`.${canonicalZone(zone)}`);

/** A query goes to one server block and stays there. Finds the props that would miss each other for that reason. */
export function checkRouting(props: CorefileProps, clusterDomain: string, diagnostics: Diagnostics): void {
  const ours = (['stubDomains', 'zones'] as const).flatMap((prop) =>
    Object.keys(props[prop] ?? {}).map((zone) => ({ prop, zone })),
  );
  const theirs = (props.serverBlocks ?? [])
    .filter(({ scheme, port = DNS_PORT }) => scheme === 'dns' && port === DNS_PORT)
    // With a view, a block takes only some of its zone's queries.
    .filter(({ plugins }) => !plugins.some(({ name }) => name === 'view'))
    .flatMap(({ zones }) => zones.map((zone) => ({ prop: 'serverBlocks', zone })));
  const domains = [...ours, ...theirs].sort((a, b) => b.zone.length - a.zone.length);
  const ownerOf = (name: string) => domains.find(({ zone }) => isWithin(name, zone));

  for (const { prop, zone } of ours.filter((it) => it.zone === '.' || isWithin(`svc.${clusterDomain}`, it.zone))) {
    diagnostics.error(
      [prop, zone],
      `would take the cluster's own names, ${clusterDomain}, away. Use upstreams, or a narrower domain.`,
    );
  }
  const hostNames = Object.keys(props.hosts ?? {});
  for (const name of theirs.length > 0 ? hostNames : []) {
    const owner = ownerOf(name);
    if (owner?.prop !== 'serverBlocks') continue;
    diagnostics.error(
      ['hosts', name],
      `never applies, because serverBlocks answers for ${owner.zone}. Give that block a hosts plugin.`,
    );
  }
  props.rewrites?.forEach(({ from, to, match }, index) => {
    const [asked, answering] = [match === 'regex' ? undefined : ownerOf(from), ownerOf(to)];
    if (asked) {
      diagnostics.error(
        ['rewrites', index],
        `never applies, because ${asked.prop} answers for ${asked.zone}. Use hosts, or remove one.`,
      );
    } else if (answering && !hostNames.some((name) => canonicalZone(name) === canonicalZone(to))) {
      diagnostics.warn(
        ['rewrites', index, 'to'],
        `is looked up at upstreams, not by ${answering.prop} for ${answering.zone}: a rewritten query stays in the ` +
          'main server block. Add a forward for that domain to plugins.',
      );
    }
  });
}
