import { parse } from 'yaml';
import { renderConfig } from '../../../src/config';
import { initConfig } from '../../../src/init';
import { containerOf, podOf } from '../../support/objects';
import { chart, type Fixture } from './fixtures';

/** Runs `init --addon traefik` and then `synth` on a fixture, after a change to it. */
export function takeOver(change: (it: Fixture) => unknown = () => {}, fixture = chart()) {
  change(fixture);
  const result = initConfig(fixture.objects, { addons: ['traefik'] });
  const rendered = renderConfig(result.config);
  const objects = rendered.objects as any[];
  const container = containerOf(rendered);
  return {
    config: result.config,
    props: parse(result.config).traefik,
    lost: result.notCarried.join('\n'),
    warnings: result.warnings.join('\n'),
    objects,
    service: objects.find(({ kind }) => kind === 'Service'),
    pod: podOf(rendered),
    container,
    /** By name in lower case. */
    flags: Object.fromEntries(
      container.args
        .map((arg: string) => /^--([^=]+)=?(.*)$/s.exec(arg)!)
        .map(([, name, value]) => [name.toLowerCase(), value]),
    ),
  };
}

export const withArgs = (...args: string[]) => takeOver(undefined, chart({ args }));
