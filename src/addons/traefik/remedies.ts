import type { Setting } from '../description';

const PROP_OF_PORT = new Map([
  ['web', 'expose.httpPort'],
  ['websecure', 'expose.httpsPort'],
  ['http3', 'expose.httpsPort'],
  ['metrics', 'metricsPort'],
  ['traefik', 'healthPort'],
]);

/** Traefik's ports are named after its entry points. */
export function translateSetting([key, how]: Setting): Setting | undefined {
  const port = /^ports\.(.+)/.exec(key)?.[1];
  return port === undefined ? undefined : [PROP_OF_PORT.get(port) ?? `entryPoints.${port}.port`, how];
}
