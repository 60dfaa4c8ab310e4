import { isAtLeast } from '../kube/version';
import type { Program } from './images';

interface Advisory {
  id: string;
  /** The first affected version among those that we accept. */
  since: string;
  fixedIn: string;
  /** The feature through which authentication can be bypassed. */
  through: string;
}

/** The advisories rated critical for the versions that we accept, in the order of their fixes. */
export const CRITICAL_ADVISORIES: Record<Program, Advisory[]> = {
  coreDns: [],
  traefik: [
    { id: 'CVE-2026-65600', since: '3.7.0', fixedIn: '3.7.7', through: 'the ReplacePathRegex middleware' },
    { id: 'CVE-2026-85595', since: '3.7.0', fixedIn: '3.7.11', through: 'the DigestAuth middleware' },
    { id: 'CVE-2026-88877', since: '3.7.0', fixedIn: '3.7.12', through: 'the ingress-nginx provider' },
    { id: 'CVE-2026-88007', since: '3.7.0', fixedIn: '3.7.13', through: 'HTTP/3 with NTLM or Negotiate' },
  ],
  autoscaler: [],
};

/** What to tell someone who runs this version, if it has critical advisories. */
export function advisoryWarning(program: Program, version: string): string | undefined {
  const unfixed = CRITICAL_ADVISORIES[program].filter(
    ({ since, fixedIn }) => isAtLeast(version, since) && !isAtLeast(version, fixedIn),
  );
  const last = unfixed.at(-1);
  if (!last) return undefined;
  const ways = unfixed.map(({ id, through }) => `${through} (${id})`).join(', ');
  return (
    `version ${version} has ${unfixed.length > 1 ? 'critical advisories' : 'a critical advisory'}: ` +
    `authentication can be bypassed through ${ways}. Use ${last.fixedIn} or later.`
  );
}
