// Replaces the root entry's types with one file of only the public ones. The files that tsc writes also describe our
// schemas, and the types of the schema library need a newer TypeScript than ours do.
import { renameSync } from 'node:fs';
import { resolve } from 'node:path';
import { Extractor, ExtractorConfig } from '@microsoft/api-extractor';

const [entry, bundled] = [resolve('lib/index.d.ts'), resolve('lib/index.bundled.d.ts')];
const compilerOptions = { target: 'es2023', lib: ['es2023'], module: 'node16', types: [], skipLibCheck: true };
const config = ExtractorConfig.prepare({
  packageJsonFullPath: resolve('package.json'),
  configObject: {
    projectFolder: resolve('.'),
    mainEntryPointFilePath: entry,
    newlineKind: 'lf',
    compiler: { overrideTsconfig: { compilerOptions, files: [entry] } },
    dtsRollup: { enabled: true, untrimmedFilePath: bundled },
  },
});

const messageCallback = (message) => (message.handled = message.logLevel !== 'error');
if (!Extractor.invoke(config, { localBuild: true, messageCallback }).succeeded) process.exit(1);
renameSync(bundled, entry);
