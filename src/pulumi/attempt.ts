import { isRecord, valueAt } from '../kube/json';
import { Diagnostics, InputError, type Problem } from '../kube/problems';
import { type Addon, renderAddon, type Rendered } from '../workload/render';
import type { CommonProps } from '../workload/schema';

/** One render, which gives objects wherever it can: a stand-in need not fit the other props as the real value will. */
export interface Attempt {
  roles?: Rendered['roles'];
  /** Roles whose patch could not be applied, so that nothing in them is sure. */
  unpatched: string[];
  errors: readonly Problem[];
  warnings: readonly Problem[];
}

export type Renderer = (props: unknown) => Attempt;

function caught(render: () => Rendered): Rendered | InputError {
  try {
    return render();
  } catch (error) {
    if (error instanceof InputError) return error;
    throw error;
  }
}

export function rendererOf<Props extends CommonProps & { namespace?: string }>(addon: Addon<Props>): Renderer {
  const leniently = (props: unknown): Rendered => {
    const diagnostics = new Diagnostics();
    const build: typeof addon.build = (context) => addon.build({ ...context, diagnostics });
    const { roles, warnings } = renderAddon({ ...addon, build }, props);
    return { roles, warnings: [...diagnostics.warnings, ...warnings] };
  };

  return (props) => {
    const strict = caught(() => renderAddon(addon, props));
    if (!(strict instanceof InputError)) return { ...strict, unpatched: [], errors: [] };

    const errors = strict.problems;
    const unpatched = errors.flatMap(({ path: [prop, role] }) => (prop === 'patch' && role ? [String(role)] : []));
    const patch = valueAt(props, ['patch']);
    const working = isRecord(patch) && Object.entries(patch).filter(([role]) => !unpatched.includes(role));
    const lenient = caught(() =>
      leniently(working ? { ...(props as object), patch: Object.fromEntries(working) } : props),
    );
    return { ...(lenient instanceof InputError ? { warnings: [] } : lenient), unpatched, errors };
  };
}
