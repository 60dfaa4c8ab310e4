import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './project';

export const PAGES = ['README.md', ...readdirSync(join(ROOT, 'docs')).map((name) => `docs/${name}`)];

export const readPage = (page: string) => readFileSync(join(ROOT, page), 'utf8');

export const SNIPPETS = PAGES.flatMap((page) => {
  const text = readPage(page);
  return [...text.matchAll(/^ *```(\w*)\n([^]*?)^ *```$/gm)].map(({ 1: language, 2: code, index }) => ({
    page,
    place: `${page}:${text.slice(0, index).split('\n').length}`,
    language: language!,
    code: code!,
  }));
});

export const snippetsIn = (language: string) => SNIPPETS.filter((snippet) => snippet.language === language);

export const COMMAND_LINES = snippetsIn('sh').flatMap(({ code, ...snippet }) =>
  code
    .trim()
    .split('\n')
    .map((line) => ({ ...snippet, line: line.trim() })),
);
