import { startsWith, withValueAt } from '../../kube/json';
import { attempt, InputError } from '../../kube/problems';
import { findCredentials } from '../../schema/credentials';
import type { Rendered } from '../../workload/render';

const MESSAGE =
  'holds what looks like a private key or a token, which must not be in a manifest. Put the key in a Secret and ' +
  'give only its name, as credentials.secretName. If it was committed or shared, revoke it.';

/** Takes pasted credentials out before anything else reads the props, so that no message or object can repeat one. */
export function refusePastedCredentials(input: unknown, render: (input: unknown) => Rendered): Rendered {
  const paths = findCredentials(input);
  if (paths.length === 0) return render(input);

  const { problems = [] } = attempt(() =>
    render(paths.reduce((rest, path) => withValueAt(rest, path, undefined), input)),
  );
  throw new InputError([
    ...paths.map((path) => ({ id: 'pasted-credentials', path, message: MESSAGE })),
    ...problems.filter(({ path }) => !paths.some((it) => startsWith(path, it) || startsWith(it, path))),
  ]);
}
