import type { LogLine } from '../description';

export const logLines: LogLine[] = [
  {
    id: 'acme-resolver-skipped',
    severity: 'error',
    when: 'start',
    pattern: /ACME resolver? is skipped/,
    message: 'Traefik skips a certificate resolver, so its routes get a self-signed certificate.',
    remedy: 'Use traefik.acme, which gives the resolver storage that it can write to.',
  },
  {
    id: 'plugins-disabled',
    severity: 'error',
    when: 'start',
    pattern: /Plugins are disabled/,
    message: 'Traefik has disabled all its plugins, so routes that use one answer 404.',
    remedy: "List them under traefik.plugins. Check each one's name and version, and that the pods can download it.",
  },
];
