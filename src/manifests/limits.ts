export const MIB = 1024 * 1024;

export const LIMITS = {
  /** Just under the longest string that Node can hold. */
  jsonBytes: 500 * MIB,
  /** Parsing YAML takes many times the memory of its text. */
  yamlBytes: 128 * MIB,
  /** Positions take several times more. In a larger file, a problem is placed by its path. */
  bytesWithLines: 32 * MIB,
  configBytes: 4 * MIB,
  depth: 100,
  /** Values that aliases add to one file, once expanded. */
  aliasedValues: 1_000_000,
};

export const TOO_DEEP = `is nested more than ${LIMITS.depth} levels deep, which is the limit. Flatten it.`;
export const TOO_MANY_ALIASES = 'has aliases that expand to more than 1,000,000 values, which is the limit. Use fewer.';
