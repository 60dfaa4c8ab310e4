/**
 * Valid values to render with in place of an input: at least two, and one of each sort that the add-on treats
 * differently. `n` numbers the input, so that no two inputs share a value.
 */
export type StandIns = (n: number) => readonly unknown[];

/** The places in the args that take an Output, as dotted paths. `*` is any key of a map, and `#` any index. */
export type Slots = Record<string, StandIns>;

// Reserved for benchmarks and for documentation.
const ipv4 = (n: number): string => `198.18.${(n >> 8) & 0xff}.${n & 0xff}`;
const ipv6 = (n: number): string => `2001:db8::${(n + 1).toString(16)}`;

export const names = (n: number): string[] => [`stand-in-a${n}`, `stand-in-b${n}`];
export const addresses = (n: number): string[] => [ipv4(n), ipv6(n)];
export const ranges = (n: number): string[] => [`${ipv4(n)}/32`, `${ipv6(n)}/128`];

export function images(...versions: string[]): StandIns {
  return (n) => versions.flatMap((version) => names(n).map((name) => `${name}.invalid/image:v${version}`));
}

/** A list that may be an Output as a whole, of any length, or hold Outputs. */
export function listSlots(path: string, entries: StandIns): Slots {
  return { [path]: (n) => [...entries(n).map((entry) => [entry]), entries(n)], [`${path}.#`]: entries };
}

export function mapSlots(path: string): Slots {
  return { [path]: (n) => names(n).map((name) => ({ [name]: name })), [`${path}.*`]: names };
}

/** `namespaces` are those, besides kube-system, in which the add-on's objects differ by more than the name. */
export function commonSlots(image: StandIns, namespaces: readonly unknown[] = []): Slots {
  return {
    namespace: (n) => [...names(n), 'kube-system', ...namespaces],
    image,
    ...listSlots('imagePullSecrets', names),
    ...mapSlots('annotations'),
    ...mapSlots('podAnnotations'),
    ...mapSlots('serviceAccount.annotations'),
    'env.#.value': names,
  };
}
