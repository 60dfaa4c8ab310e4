const { relative } = require('node:path');

// Jest only counts skipped tests. This reporter names, at the end of a run, each suite whose title says why it was skipped.
module.exports = class SkippedSuites {
  onRunComplete(_contexts, { testResults: files }) {
    const suites = files.flatMap(({ testFilePath, testResults }) =>
      testResults
        .flatMap(({ ancestorTitles }) => ancestorTitles.filter((title) => title.includes('(skipped: ')))
        .map((title) => `  ${relative('.', testFilePath)}: ${title}`),
    );
    if (suites.length > 0) console.error(['', 'These suites did not run:', ...new Set(suites)].join('\n'));
  }
};
