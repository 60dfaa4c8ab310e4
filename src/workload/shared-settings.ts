import { isRecord, valueAt } from '../kube/json';

/** The props that can be said once for many add-ons. */
export const SHARED_KEYS = ['cluster', 'placement'];

/** Props over the shared settings, key by key. What is no map is left for validation to explain. */
export function withSharedSettings(own: unknown, settings: unknown): unknown {
  if (!isRecord(own)) return own;
  const props = { ...own };
  for (const key of SHARED_KEYS) {
    const [shared, override = {}] = [valueAt(settings, [key]), own[key]];
    if (!isRecord(shared) || !isRecord(override)) continue;
    props[key] = { ...shared, ...Object.fromEntries(Object.entries(override).filter(([, it]) => it !== undefined)) };
  }
  return props;
}
