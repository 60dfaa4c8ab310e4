import { config } from 'zod';

// Compiling a parser costs more than one run could win back. Schemas read this as they are made, so import it first.
config({ jitless: true });

// Without an export, the bundler takes this file for CommonJS, and wraps all of zod in functions that are parsed twice.
export {};
