// Compares the built package's public API with the reports in test/api. With --update, it rewrites them.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { Extractor, ExtractorConfig } from '@microsoft/api-extractor';

const isUpdate = process.argv.includes('--update');
const { name, exports } = JSON.parse(readFileSync('package.json', 'utf8'));
const scratch = mkdtempSync(join(tmpdir(), 'kube-addons-api-'));
const compilerOptions = { target: 'es2023', module: 'node16', types: ['node'], strict: true, skipLibCheck: true };

function isCurrent(entry, types) {
  const config = ExtractorConfig.prepare({
    packageJsonFullPath: resolve('package.json'),
    configObject: {
      projectFolder: resolve('.'),
      mainEntryPointFilePath: resolve(types),
      newlineKind: 'lf',
      compiler: { overrideTsconfig: { compilerOptions, files: [types] } },
      apiReport: {
        enabled: true,
        reportFileName: basename(join(name, entry)),
        reportFolder: resolve('test/api'),
        reportTempFolder: scratch,
        // A type that is only reachable through another can break users just the same.
        includeForgottenExports: true,
      },
      messages: { compilerMessageReporting: { default: { logLevel: 'error' } } },
    },
  });
  return Extractor.invoke(config, {
    localBuild: isUpdate,
    printApiReportDiff: !isUpdate,
    messageCallback(message) {
      // Its own advice is to copy a temporary file.
      if (['console-preamble', 'console-api-report-not-copied'].includes(message.messageId)) message.handled = true;
    },
  }).succeeded;
}

const stale = Object.entries(exports).filter(([entry, { types }]) => types && !isCurrent(entry, types));
rmSync(scratch, { recursive: true });
for (const [entry] of stale) {
  console.error(`The API of ${name}${entry.slice(1)} is not as reported. If that is intended, run npm run api:update.`);
  process.exitCode = 1;
}
