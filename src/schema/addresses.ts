import { isValid, isValidCIDR, parse, parseCIDR } from 'ipaddr.js';
import * as z from 'zod/mini';

const DOTTED_QUAD = /^(?:(?:0|[1-9]\d{0,2})\.){3}(?:0|[1-9]\d{0,2})$/;

// The library also reads forms such as 127.1 and 010.0.0.1, which Go refuses.
export const isIp = (text: string): boolean =>
  (DOTTED_QUAD.test(text) || /^[\da-f.]*:[\da-f:.]+$/i.test(text)) && isValid(text);
export const isCidr = (text: string): boolean => isIp(text.split('/')[0] ?? '') && isValidCIDR(text);

export const familyOf = (address: string): 'IPv4' | 'IPv6' => (address.includes(':') ? 'IPv6' : 'IPv4');

/** The one spelling that the API server accepts without a warning. */
export const canonicalIp = (address: string): string => parse(address).toString();

export const canonicalHostname = (name: string): string => name.toLowerCase().replace(/\.$/, '');

export function isInRange(address: string, range: string): boolean {
  return familyOf(address) === familyOf(range) && parse(address).match(parseCIDR(range));
}

export const ip = z
  .string()
  .check(
    z.refine(isIp, { message: 'is not an IP address, such as 192.0.2.1 or 2001:db8::1.', abort: true }),
    z.overwrite(canonicalIp),
  );

export const cidr = z
  .string()
  .check(z.refine(isCidr, { message: 'is not an address range, such as 10.0.0.0/8.', abort: true }));

export const ipOrCidr = z
  .string()
  .check(
    z.refine((text) => isIp(text) || isCidr(text), 'is not an address or a range, such as 192.0.2.1 or 10.0.0.0/8.'),
  );

export const hostname = z
  .string()
  .check(
    z.regex(/^(?=.{1,254}$)\w[\w-]{0,62}(?:\.\w[\w-]{0,62})*\.?$/, 'is not a domain name, such as corp.example.'),
    z.overwrite(canonicalHostname),
  );
