import { existsSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { toolPaths } from './local-cluster';

/** The cluster that the user named for the tests, if any. The ambient KUBECONFIG never counts. */
export const EXTERNAL_KUBECONFIG = process.env.KUBE_ADDONS_TEST_KUBECONFIG || undefined;

export function externalEnv(kubeconfig: string, scratch: string): NodeJS.ProcessEnv {
  // Given a missing file, kubectl would fall back to localhost.
  if (!existsSync(kubeconfig)) throw new Error(`KUBE_ADDONS_TEST_KUBECONFIG names no file: ${kubeconfig}`);
  return {
    ...process.env,
    PATH: [process.env.PATH, ...toolPaths()].join(delimiter),
    KUBECONFIG: resolve(kubeconfig),
    KUBECACHEDIR: join(scratch, 'cache'),
    KUBERC: 'off',
  };
}
