import type { Diagnostics } from '../../../kube/problems';
import type { CorefileProps, ServerBlock } from './schema';
import { canonicalZone } from './syntax';
import { domainsOf } from './zones';

const MOST_HOSTS_REPORTED = 50;

/** With a view, a block takes only some of its zone's queries. */
export const hasView = ({ plugins }: ServerBlock): boolean => plugins.some(({ name }) => name === 'view');

/** A query goes to one server block and stays there. Finds the props that would miss each other for that reason. */
export function checkRouting(
  props: CorefileProps & { port: number },
  clusterDomain: string,
  diagnostics: Diagnostics,
): void {
  const generated = (['stubDomains', 'zones'] as const).flatMap((prop) =>
    Object.keys(props[prop] ?? {}).map((zone) => ({ prop, zone })),
  );
  const given = (props.serverBlocks ?? [])
    .filter((block) => block.scheme === 'dns' && (block.port ?? props.port) === props.port && !hasView(block))
    .flatMap(({ zones }) => zones.map((zone) => ({ prop: 'serverBlocks', zone })));
  const owners = new Map([...given, ...generated].map((owner) => [canonicalZone(owner.zone), owner]));
  const ownerOf = (name: string) => domainsOf(name).flatMap((domain) => owners.get(domain) ?? [])[0];

  const aboveServices = ['.', ...domainsOf(`svc.${clusterDomain}`)];
  for (const { prop, zone } of generated.filter((it) => aboveServices.includes(canonicalZone(it.zone)))) {
    diagnostics.error(
      'cluster-domain-shadowed',
      [prop, zone],
      `covers the cluster's own domain, ${clusterDomain}, so Services would no longer resolve. Use upstreams, or a narrower domain.`,
    );
  }
  const hostNames = Object.keys(props.hosts ?? {});
  for (const name of hostNames.filter((it) => ownerOf(it)?.prop === 'serverBlocks').slice(0, MOST_HOSTS_REPORTED)) {
    diagnostics.error(
      'no-effect',
      ['hosts', name],
      `never applies, because serverBlocks answers for ${ownerOf(name)?.zone}. Give that block a hosts plugin.`,
    );
  }
  const hosts = new Set(hostNames.map(canonicalZone));
  props.rewrites?.forEach(({ from, to, match }, index) => {
    const [asked, answering] = [match === 'regex' ? undefined : ownerOf(from), ownerOf(to)];
    if (asked) {
      diagnostics.error(
        'no-effect',
        ['rewrites', index],
        `never applies, because ${asked.prop} answers for ${asked.zone}. Use hosts, or remove one.`,
      );
    } else if (answering && !hosts.has(canonicalZone(to))) {
      diagnostics.warn(
        'rewrite-leaves-block',
        ['rewrites', index, 'to'],
        `is looked up at upstreams, not by ${answering.prop} for ${answering.zone}: a rewritten query stays in the ` +
          'main server block. Add a forward for that domain to plugins.',
      );
    }
  });
}
