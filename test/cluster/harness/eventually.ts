import { setTimeout as sleep } from 'node:timers/promises';

/** Retries until `check` neither throws nor returns `false`. Past the limit, throws its last error. */
export async function eventually<T>(
  check: () => T | Promise<T>,
  { timeoutMs = 180_000, intervalMs = 500 } = {},
): Promise<T> {
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    try {
      const value = await check();
      if (value === false) throw new Error(`Still false after ${timeoutMs} ms: ${check}`);
      return value;
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
    await sleep(intervalMs);
  }
}
