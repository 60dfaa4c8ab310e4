import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PolicyPack } from '@pulumi/policy';
import { checkStack } from 'kube-addons/pulumi';

const TRAEFIK = 'kube-addons:index:Traefik';

new PolicyPack('platform', {
  enforcementLevel: 'advisory',
  policies: [
    {
      name: 'fits',
      description: 'Workloads fit the cluster.',
      enforcementLevel: 'mandatory',
      validateStack: checkStack(readFileSync(join(__dirname, 'nodes.json'), 'utf8')),
    },
    {
      name: 'plain-args',
      description: 'Shows a plain arg.',
      validateResource: ({ type, props }, report) => void (type === TRAEFIK && report(`replicas=${props.replicas}`)),
    },
    {
      name: 'late-args',
      description: 'Shows an arg that was an Output.',
      validateStack: ({ resources }, report) =>
        report(`logLevel=${resources.find(({ type }) => type === TRAEFIK)?.props.args.logLevel}`),
    },
  ],
});
