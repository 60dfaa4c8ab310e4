// Writes the JSON Schema that ships in the package.
import { writeFileSync } from 'node:fs';
import { configJsonSchema } from './model';

writeFileSync('lib/addons.schema.json', `${JSON.stringify(configJsonSchema(), null, 2)}\n`);
