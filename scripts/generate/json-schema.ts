// Writes the JSON Schema that ships in the package.
import { writeFileSync } from 'node:fs';
import { configFileJsonSchema } from './config-file';

writeFileSync('lib/addons.schema.json', `${JSON.stringify(configFileJsonSchema(), null, 2)}\n`);
