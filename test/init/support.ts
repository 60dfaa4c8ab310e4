import { parse } from 'yaml';
import { renderConfig } from '../../src/config';
import { initConfig } from '../../src/init';
import { containerOf, podOf } from '../support/objects';
import { type Fixture, kubeadm, snapshotOf } from './fixtures';

/** Runs `init` and then `synth` on a fixture, after a change to it. */
export function takeOver(change: (it: Fixture) => unknown = () => {}, fixture: Fixture = kubeadm()) {
  change(fixture);
  const result = initConfig(snapshotOf(fixture));
  const rendered = renderConfig(result.config);
  const value = parse(result.config);
  return {
    ...result,
    value,
    props: value.coreDns,
    lost: result.notCarried.join('\n'),
    objects: rendered.objects as any[],
    pod: podOf(rendered),
    container: containerOf(rendered),
  };
}
