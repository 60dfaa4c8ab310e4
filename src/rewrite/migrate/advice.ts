/** Stands for the new key, spelled as the old one was in that place. */
const KEY = '<key>';

const BY_HAND = `Copy a toleration or an exclusion for ${KEY}, and move a selector to that key.`;
const TAINT = `Name ${KEY} too: kubeadm sets both taints in 1.24, and only the new one from 1.25.`;

const ADVICE = {
  template: ['This is in a template, and its meaning is not known until it is rendered.', BY_HAND],
  conditional: [
    'The template has the new key here too, under another condition.',
    `Check that the rendered output always tolerates ${KEY}, and selects by it.`,
  ],
  'role-value': [
    'This gives kubernetes.io/role the old value, a label that current installers do not set.',
    `Use the key ${KEY}, and select it with Exists.`,
  ],
  unparsed: ['The file cannot be read as YAML or JSON.', BY_HAND],
  script: ['This is a script.', `Use ${KEY} for a label, and both keys for a taint or a toleration.`],
  prose: ['This is prose.', `Write ${KEY}, and call such a node a control plane node.`],
  comment: ['This is in a comment.', `Write ${KEY}, and call such a node a control plane node.`],
  'other-format': ['This file is not named as YAML or JSON.', BY_HAND],
  text: ['The key is part of a longer string, or is spelled in another way.', BY_HAND],
  taint: ['This is a taint, and changing it would shut out pods that tolerate only the old key.', TAINT],
  label: ['This sets a label, which others may still select.', `Set ${KEY} too, with the same value.`],
  topology: [
    'This is a topology key, which cannot name two labels.',
    `Write ${KEY} once every cluster has that label.`,
  ],
  'not-nodes': ['This selects something other than nodes.', `Write ${KEY} once what it selects has that label.`],
  operator: ['The operator is not Exists, In, DoesNotExist or NotIn.', BY_HAND],
  contradiction: [
    'The selector asks different things of the old key and the new, so together they would match no node.',
    `Rewrite it with ${KEY} alone.`,
  ],
  deletion: [
    'A null deletes the selector that a chart or a base sets, whichever key that uses.',
    `Set ${KEY} to null too. To select the label, write "".`,
  ],
  base: [
    'This operation fails unless it matches what it is applied to.',
    `Write ${KEY} once the patched manifest has that key.`,
  ],
  indexed: [
    'A later operation of this patch refers to an item of the list by its index.',
    `${BY_HAND} Then check the indexes.`,
  ],
  shared: ['An anchor shares this with a place that needs another edit, or none.', `Write each place out. ${BY_HAND}`],
  record: [
    "This is kubectl's or the API server's record of what was applied.",
    `Leave it; applying ${KEY} updates it.`,
  ],
  encrypted: ['SOPS signs this file, so an edit would break it.', `Open it with sops. ${BY_HAND}`],
  unknown: ['This is not a toleration or a node selector that can be recognized.', BY_HAND],
  unverified: ['The edit could not be made in this layout without changing something else.', BY_HAND],
} as const;

/** Why a mention of the old key is left for a person. */
export type Reason = keyof typeof ADVICE;

export function adviceFor(reason: Reason, newKey: string): { message: string; remedy: string } {
  const [message, remedy] = ADVICE[reason];
  return { message, remedy: remedy.replace(KEY, () => newKey) };
}

/** Go's and Jinja's, ERB's, Terraform's and envsubst's. `${{ }}` is a GitHub workflow's, which is plain YAML. */
export const looksLikeTemplate = (text: string): boolean => /(?<!\$)\{\{|\{%|<%|%\{|^[ \t]*\$\{/m.test(text);

export const isManifestName = (name: string): boolean => /\.(?:ya?ml|json)$|(?:^|[/\\])Kustomization$/i.test(name);

const TEMPLATE_ENDING = /\.(?:tpl|tmpl|gotmpl|template|j2|jinja2?|erb|tftpl)$|(?<=\.ya?ml)\.(?:in|sed|base|envsubst)$/i;

/** What a file that is not named as YAML or JSON is. */
export function reasonForFile(fullName: string, text: string): Reason {
  const name = fullName.replace(TEMPLATE_ENDING, '');
  if (/\.(?:md|mdx|markdown|rst|adoc|txt|html)$|(?:^|[/\\])(?:README|CHANGELOG)$/i.test(name)) return 'prose';
  if (/\.(?:sh|bash|zsh|ps1|bat|mk)$|(?:Make|Docker|Vagrant)file$/i.test(name) || text.startsWith('#!'))
    return 'script';
  return name === fullName ? 'other-format' : 'template';
}

/** Why a string that holds more than the key is left alone. */
export function reasonForString(text: string): Reason {
  if (looksLikeTemplate(text)) return 'template';
  return /^#!|\bkubectl\s/.test(text) ? 'script' : 'text';
}
