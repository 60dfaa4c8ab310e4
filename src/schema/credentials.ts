import { isRecord, type Path } from '../kube/json';

const SECRET_FIELD = '(?:private_key|refresh_token|client_secret|token-body)';

const SIGNS = [
  /PRIVATE KEY-----/,
  // The body of an RSA key, without its first line.
  /MII[A-Za-z0-9+/]{3}IBA[AD]/,
  new RegExp(`${SECRET_FIELD}\\\\*["']?\\s*[:=]`),
  // Google's access tokens, API keys, client secrets and refresh tokens.
  /\b(?:ya29\.[\w.-]{20}|AIza[\w-]{35}|GOCSPX-[\w-]{20}|1\/\/0[\w-]{30})/,
  // A JSON Web Token.
  /(?<![\w-])eyJ[\w-]{10,}\.eyJ/,
];
const IS_SECRET_FIELD = new RegExp(`^${SECRET_FIELD}$`);

/** Whether a text has the marks of a private key or a token, as it is or in base64, as a Secret holds it. */
export function looksLikeCredential(text: string): boolean {
  const encoded = text.replace(/\s/g, '').match(/[A-Za-z0-9+/]{40,}/g) ?? [];
  const readings = [text, ...encoded.map((run) => Buffer.from(run, 'base64').toString('latin1'))];
  return readings.some((reading) => SIGNS.some((sign) => sign.test(reading)));
}

/** The paths of the values that hold a credential. No path repeats any of one. */
export function findCredentials(value: unknown, path: Path = [], parents: readonly unknown[] = []): Path[] {
  if (typeof value === 'string' || Buffer.isBuffer(value)) return looksLikeCredential(String(value)) ? [path] : [];
  if (parents.includes(value)) return [];
  const below = (key: string | number, child: unknown) => findCredentials(child, [...path, key], [...parents, value]);
  if (Array.isArray(value)) return value.flatMap((item, index) => below(index, item));
  if (!isRecord(value)) return [];
  // Pasted into YAML without quotes, a JSON key is read as a map.
  if (Object.keys(value).some((key) => IS_SECRET_FIELD.test(key) || looksLikeCredential(key))) return [path];
  return Object.entries(value).flatMap(([key, child]) => below(key, child));
}
