import type { LogLine } from '../description';

export const logLines: LogLine[] = [
  {
    id: 'forward-loop',
    severity: 'error',
    when: 'start',
    pattern: /plugin\/loop: Loop .* detected/,
    message:
      'CoreDNS exits because the queries that it forwards come back to it. Often the resolv.conf of the node names ' +
      'a local stub, such as 127.0.0.53.',
    remedy: "Set coreDns.upstreams to your network's resolvers, or give the kubelets a resolvConf that names them.",
  },
  {
    id: 'corefile-refused',
    severity: 'error',
    when: 'start',
    pattern: /Corefile:\d+ - |^plugin\/\w+: /,
    message: 'CoreDNS refuses its Corefile, and exits.',
    remedy: 'Correct the Corefile in the config. An unknown directive can also mean that the image is too old for it.',
  },
];
