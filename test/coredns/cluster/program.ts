import fc from 'fast-check';
import type { Cluster } from '../../cluster/harness';
import { NEWER_LINES, OLD_LINES, PATTERNS, trickyText, UNREADABLE, WRITABLE_WORDS } from '../samples';
import { corefileOf, errors } from '../support';

/** Holds the real program to the samples that our own reader and checks are tested with. */
export function testProgram(cluster: Cluster) {
  let runs = 0;

  /** Why CoreDNS refuses a Corefile, or `started`. */
  async function outcome(text: string) {
    const file = cluster.writeFile(`Corefile-${++runs}`, text);
    const server = cluster.spawn(['coredns', '-conf', file, '-dns.port', `${20_000 + runs}`], {
      env: { SECRET: 'leaked' },
    });
    const hasStarted = await server.waitForOutput(/CoreDNS-1\.8\.4/).then(Boolean, () => false);
    const { stderr } = await server.stop();
    return hasStarted ? 'started' : stderr;
  }
  const block = (lines: string) => `. {\n bind 127.0.0.1\n ${lines}\n}\n`;

  // The errors plugin repeats its one argument in a complaint, and has another complaint for none or two.
  const asArgument = (word: string) => ({ plugins: [{ name: 'errors', args: [word] }] });
  const heard = async (text: string) => /invalid log file: ([^]*)\n$/.exec(await outcome(text))?.[1];

  test('each value that we accept reaches a plugin as one unchanged argument', async () => {
    const generated = fc.sample(trickyText, { seed: 53, numRuns: 250 }).filter((it) => !errors(asArgument(it)).length);
    expect(generated.length).toBeGreaterThan(50);
    for (const word of new Set([...WRITABLE_WORDS, ...generated])) {
      expect(await heard(corefileOf(asArgument(word)))).toBe(word);
    }
  });

  test.each([
    ['{$SECRET}', 'invalid log file: leaked'],
    ['{%SECRET%}', 'invalid log file: leaked'],
    ['}', "Unexpected '}'"],
    ['a\\', 'Syntax error'],
  ])('%j, which we refuse, is misread even in quotes', async (word, complaint) => {
    expect(errors(asArgument(word))).toHaveLength(1);
    expect(await outcome(block(`errors "${word}"`))).toContain(complaint);
  });

  test.each(UNREADABLE)('%j is refused', async (text) => {
    expect(await outcome(text)).toMatch(/Corefile-\d+:\d+ - |^plugin\//);
  });

  test.each(NEWER_LINES)('%j is refused', async (line) => {
    expect(await outcome(block(line))).toMatch(/Unknown directive|plugin\//);
  });

  test.each(OLD_LINES)('%j starts', async (line) => {
    expect(await outcome(block(line))).toBe('started');
  });

  test.each(PATTERNS)('a rewrite from %s to %s is valid: %s', async (from, to, isValid) => {
    const expected = isValid ? /^started$/ : /plugin\/rewrite/;
    expect(await outcome(block(`rewrite stop name regex ${from} ${to} answer auto`))).toMatch(expected);
  });
}
