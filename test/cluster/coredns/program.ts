import fc from 'fast-check';
import { type Cluster, programPath } from '../harness';
import { NEWER_LINES, OLD_LINES, PATTERNS, trickyText, UNREADABLE, WRITABLE_WORDS } from '../../coredns/samples';
import { corefileOf, errors, verbatim } from '../../coredns/support';
import { CURRENT_VERSION } from './support';

/** Holds the oldest accepted CoreDNS to the samples that our own reader and checks are tested with. */
export function testProgram(cluster: Cluster) {
  let runs = 0;

  /** Why CoreDNS refuses a Corefile, or `started`. */
  async function outcome(text: string, program = programPath('coredns-1.8.4')) {
    const file = cluster.writeFile(`Corefile-${++runs}`, text);
    const server = cluster.spawn([program, '-conf', file, '-dns.port', `${20_000 + runs}`], {
      env: { SECRET: 'leaked' },
    });
    const hasStarted = await server.waitForOutput(/CoreDNS-\d/).then(Boolean, () => false);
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
    const waiting = [...new Set([...WRITABLE_WORDS, ...generated])];
    const worker = async () => {
      for (let word; (word = waiting.pop()) !== undefined;) {
        expect(await heard(corefileOf(asArgument(word)))).toBe(word);
      }
    };
    await Promise.all([worker(), worker(), worker()]);
  });

  test.concurrent.each([
    ['{$SECRET}', 'invalid log file: leaked'],
    ['{%SECRET%}', 'invalid log file: leaked'],
    ['}', "Unexpected '}'"],
    ['a\\', 'Syntax error'],
  ])('%j, which we refuse, is misread even in quotes', async (word, complaint) => {
    expect(errors(asArgument(word))).toHaveLength(1);
    expect(await outcome(block(`errors "${word}"`))).toContain(complaint);
  });

  test.concurrent.each(UNREADABLE)('%j is refused', async (text) => {
    expect(await outcome(text)).toMatch(/Corefile-\d+:\d+ - |^plugin\//);
  });

  test.concurrent.each(NEWER_LINES)('%j is refused', async (line) => {
    expect(await outcome(block(line))).toMatch(/Unknown directive|plugin\//);
  });

  test.concurrent.each(OLD_LINES)('%j starts', async (line) => {
    expect(await outcome(block(line))).toBe('started');
  });

  test('a view after the block without one stops CoreDNS exactly when we refuse it', async () => {
    const view = block('view a {\n expr true\n }');
    const corefile = verbatim('', view.replace(' bind 127.0.0.1\n', ''));
    const starts = (await outcome(block('whoami') + view, programPath('coredns'))) === 'started';
    expect(errors({ corefile, version: CURRENT_VERSION }).length === 0).toBe(starts);
  });

  test.concurrent.each(PATTERNS)('a rewrite from %s to %s is valid: %s', async (from, to, isValid) => {
    const expected = isValid ? /^started$/ : /plugin\/rewrite/;
    expect(await outcome(block(`rewrite stop name regex ${from} ${to} answer auto`))).toMatch(expected);
  });
}
