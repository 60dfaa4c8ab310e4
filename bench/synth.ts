import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { COMMAND, emptyStartMs, inScratchFolder, median, ownMs, type Row } from './support';

const ROUNDS = 41;
const CONFIG = `cluster: { distribution: kubeadm, kubernetesVersion: "1.34" }
placement: { controlPlane: require }
coreDns:
  stubDomains: { corp.example: [192.0.2.53] }
traefik:
  expose: { type: HostPort }
`;

/** `charts` are folders with Helm charts, which `helm` from the PATH renders one after the other. */
export async function measure(charts: string[] = []): Promise<Row[]> {
  return inScratchFolder((folder) => {
    const config = join(folder, 'addons.yaml');
    writeFileSync(config, CONFIG);
    const synthMs = (): number => ownMs([process.execPath, COMMAND, 'synth', config]);
    // Interleaved, so that a busy moment slows all three alike.
    const rounds = Array.from({ length: ROUNDS }, () => ({
      empty: emptyStartMs(),
      synth: synthMs(),
      helm: charts.reduce((ms, chart) => ms + ownMs(['helm', 'template', 'release', chart]), 0),
    }));
    const [empty = NaN, synth = NaN, helm = NaN] = (['empty', 'synth', 'helm'] as const).map((key) =>
      median(rounds.map((it) => it[key])),
    );
    return [
      { name: 'node -e 0, the empty start', value: empty, unit: 'ms' },
      { name: 'synth of CoreDNS and Traefik, against the empty start', value: synth / empty, unit: 'x', limit: 4 },
      ...(charts.length > 0
        ? [{ name: 'helm template of the charts, against the empty start', value: helm / empty, unit: 'x' }]
        : []),
    ];
  });
}
