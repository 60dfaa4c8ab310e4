import { paragraphsOf } from '../../src/check/formats/ci';
import { RULES } from '../../src/check/rules';

const INTRODUCTION = `# The rules of \`check\`

<!-- Generated from src/check/rules by npm run generate. -->

Each finding of [\`check\`](check.md) names one of these rules. The first eleven are the scheduler's filters, in the order in
which they run. A workload whose pods stay Pending gets the last filter that any node reached.`;

export function rulesPage(): string {
  const entries = RULES.map(({ id, severity, description }) => {
    const text = paragraphsOf(description).join('\n\n');
    return `## ${id}\n\n${severity === 'error' ? 'Error' : 'Warning'}. ${text}`;
  });
  return `${[INTRODUCTION, ...entries].join('\n\n')}\n`;
}
