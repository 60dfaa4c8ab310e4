import type { TraefikContext } from './context';
import type { Feature } from './feature';

/** The user's own files for the file provider. */
export function routingFiles({ props }: TraefikContext): Feature {
  const texts = Object.entries(props.routingFiles ?? {});
  return {
    // The prefix keeps them apart from ours.
    files: Object.fromEntries(texts.map(([name, text]) => [`own-${name}`, text])),
    fileSources: props.routingFilesFrom?.map(({ configMapName, secretName, keys }, index) => ({
      [configMapName ? 'configMap' : 'secret']: {
        name: configMapName ?? secretName,
        items: keys && [...new Set(keys)].map((key) => ({ key, path: `source-${index}/${key}` })),
      },
    })),
  };
}
