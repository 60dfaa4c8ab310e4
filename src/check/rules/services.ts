import { parse, isValid } from 'ipaddr.js';
import { type Entry, fieldOf } from '../input/inventory';

/** A Service's cluster IPs, the primary first, each in one spelling. A headless one has `None`. */
export function clusterIpsOf(service: Entry): string[] {
  const [listedFirst, ...rest] = fieldOf<string[]>(service, 'spec', 'clusterIPs') ?? [];
  const primary = fieldOf<string>(service, 'spec', 'clusterIP') || listedFirst;
  return (primary ? [primary, ...rest] : []).map((it) => (it.includes(':') && isValid(it) ? parse(it).toString() : it));
}
