// Migrated templates under the real Helm. No cluster is started.
import { readManifests } from '../../src/manifests/objects';
import { migrateManifests } from '../../src/rewrite/migrate';
import { OLD, sides } from '../migrate/support';
import { GO_TEMPLATES } from '../migrate/template-cases';
import { tempFolder } from '../support/cli';
import { useOfflineTools } from './support/offline-tools';

const shell = useOfflineTools();

const chart = () =>
  tempFolder({
    'Chart.yaml': 'apiVersion: v2\nname: demo\nversion: 1.0.0\n',
    'values.yaml': 'extra: [{ key: extra }]\nempty: {}\n',
    ...Object.fromEntries(
      Object.values(GO_TEMPLATES).map((diff, index) => [
        `templates/${index}.yaml`,
        `apiVersion: example.com/v1\nkind: Sample\nmetadata: { name: s${index} }\n${sides(diff).before}`,
      ]),
    ),
  });

/** In a template a twin stays in its original's branch, so it may stand earlier in its list. */
function meaningOf(text: string) {
  const byKey = (a, b) => a.key.localeCompare(b.key);
  return readManifests([{ name: 'output', text }]).map(({ object }: any) => ({
    ...object,
    tolerations: object.tolerations?.toSorted(byKey),
  }));
}

describe.each(['', '--drop-legacy'])('migrate %s', (flag) => {
  const [original, migrated] = [chart(), chart()];
  beforeAll(() => {
    const { status, stderr } = shell(`kube-addons migrate . --write --strict ${flag}`, { cwd: migrated });
    expect({ status, stderr }).toEqual({ status: 0, stderr: expect.stringContaining('Made') });
  });

  it.each(['a=true,b=true', 'a=true,b=false', 'a=false,b=true', 'a=false,b=false'])(
    'and then rendering with %s equals rendering and then migrating',
    (values) => {
      const [before, after] = [original, migrated].map((cwd) => shell(`helm template demo . --set ${values}`, { cwd }));
      expect([before!.stderr, after!.stderr]).toEqual(['', '']);
      expect(before!.stdout).toContain(OLD);
      expect(meaningOf(after!.stdout)).toEqual(
        meaningOf(migrateManifests(before!.stdout, { dropLegacy: !!flag }).text),
      );
    },
  );
});
