import { canonicalZone } from './syntax';

/** The name itself and each domain above it, the narrowest first: `a.example`, then `example`. */
export function domainsOf(name: string): string[] {
  const labels = canonicalZone(name).split('.');
  return labels.map((_, index) => labels.slice(index).join('.'));
}

export const zoneFileName = (zone: string): string => `db.${canonicalZone(zone)}`;
