const shared = {
  testEnvironment: 'node',
  transform: { '\\.ts$': ['ts-jest', { tsconfig: { isolatedModules: true, rootDir: '.' }, diagnostics: false }] },
  modulePathIgnorePatterns: ['<rootDir>/lib/', '<rootDir>/examples/.*/package.json'],
};

module.exports = {
  // Generous on purpose: a timeout here catches a hang and never judges speed.
  testTimeout: 600_000,
  reporters: [
    'default',
    '<rootDir>/test/support/obsolete-snapshots.js',
    '<rootDir>/test/cluster/harness/skipped-suites.js',
  ],
  projects: [
    {
      ...shared,
      displayName: 'unit',
      testMatch: ['<rootDir>/test/**/*.test.ts'],
      testPathIgnorePatterns: ['<rootDir>/test/cluster/', '<rootDir>/test/package/'],
    },
    { ...shared, displayName: 'package', testMatch: ['<rootDir>/test/package/**/*.test.ts'] },
    { ...shared, displayName: 'cluster', testMatch: ['<rootDir>/test/cluster/**/*.test.ts'] },
  ],
};
