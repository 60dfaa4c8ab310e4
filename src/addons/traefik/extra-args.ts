import type { Context } from '../../workload/context';
import type { Flags } from './flags';
import { WEB, WEBSECURE } from './ports';
import type { TraefikSettings } from './schema';

/** Flags that do not work on their own, because ports or permissions have to follow. */
const NEEDS_A_PROP: [flag: RegExp, prop: string][] = [
  [/^entrypoints\.[^.]+\.address$/, 'entryPoints, or expose'],
  [new RegExp(`^entrypoints\\.(?:${WEB}|${WEBSECURE})\\.http3$`), 'http3'],
  [/^providers\.kubernetes[a-z]+$/, 'providers'],
  [/^providers\.kubernetes[a-z]+\.(?:namespaces|watchnamespace(?:selector)?)$/, 'watchNamespaces'],
];

/** Traefik switches on whatever a flag lies under. Each of these must be on already. */
const PARENTS: [flag: RegExp, prop: string][] = [
  [/^entrypoints\.[^.]+/, 'entryPoints'],
  [/^providers\.kubernetes[a-z]+/, 'providers'],
  [/^metrics\.prometheus/, 'metrics'],
];

const RISKS: [arg: RegExp, warning: string][] = [
  [
    /^--api\.insecure(?:=(?:true|t|1))?$/i,
    'serves the API and dashboard to anyone who reaches the health port. Remove it.',
  ],
  [
    /^--providers\.kubernetesgateway\.experimentalchannel(?:=(?:true|t|1))?$/i,
    'stalls the Gateway API provider unless it may list and watch tcproutes and update their status. Grant that too.',
  ],
];

function objectionTo(arg: string, ours: Flags): string | undefined {
  const name = arg.slice(2).replace(/=.*/s, '').toLowerCase();
  const names = Object.keys(ours).filter((it) => ours[it] !== undefined);
  if (name === 'configfile')
    return '--configfile makes Traefik ignore every other flag, ours too. Give its settings as flags.';
  if (name === 'providers.file.directory' || name === 'providers.file.filename')
    return `--${name} would compete with our own file. Use patch to add yours to the volume named files, as docs/traefik.md shows.`;

  const prop = NEEDS_A_PROP.find(([flag]) => flag.test(name))?.[1];
  if (prop) return `--${name} also needs ports or permissions to match. Use ${prop} instead.`;
  if (names.includes(name)) return `--${name} is already set by kube-addons. Use the prop for it, or patch.`;

  for (const [flag, switchedBy] of PARENTS) {
    const parent = flag.exec(name)?.[0];
    if (parent && !names.some((it) => it.startsWith(`${parent}.`)))
      return `--${name} would switch on ${parent} without its port or permissions. Correct the name, or set ${switchedBy} first.`;
  }
  return undefined;
}

export function checkExtraArgs({ props, diagnostics }: Context<TraefikSettings>, ours: Flags): void {
  props.extraArgs?.forEach((arg, index) => {
    const objection = objectionTo(arg, ours);
    const risk = RISKS.find(([pattern]) => pattern.test(arg))?.[1];
    if (objection) diagnostics.error(['extraArgs', index], objection);
    else if (risk) diagnostics.warn(['extraArgs', index], risk);
  });
}

/** Traefik takes its settings from a file, or else from flags, or else from the environment, and never from two. */
export function checkRivalSettings({ props, diagnostics }: Context<TraefikSettings>): void {
  props.env?.forEach(({ name }, index) => {
    if (name.startsWith('TRAEFIK_'))
      diagnostics.warn(['env', index], `Traefik takes no setting from ${name} when it has flags. Use extraArgs.`);
  });
  props.volumeMounts?.forEach(({ mountPath }, index) => {
    if (/^\/etc\/traefik(?:\/|\/traefik\.(?:toml|ya?ml))?$/.test(mountPath)) {
      diagnostics.warn(
        ['volumeMounts', index],
        'a traefik.yaml or traefik.toml in /etc/traefik makes Traefik ignore every flag, ours too. Mount it elsewhere.',
      );
    }
  });
}
