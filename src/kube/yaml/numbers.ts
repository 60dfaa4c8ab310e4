const GO_INTEGER = /^([+-]?)(0x[\da-f]+|0b[01]+|0o?[0-7]+)$/i;
const GO_DECIMAL = /^[+-]?(?:\.\d+|\d+(?:\.\d*)?)(?:e[+-]?\d+)?$/i;

/** kubectl drops every underscore from what starts like a number, and then follows Go's syntax. */
export function numberOf(text: string): number | undefined {
  if (!/^[-+.\d]/.test(text)) return undefined;
  const plain = text.replaceAll('_', '');
  const [, sign, digits] = GO_INTEGER.exec(plain) ?? [];
  if (digits) return (sign === '-' ? -1 : 1) * Number(digits.replace(/^0(?=\d)/, '0o'));
  return GO_DECIMAL.test(plain) && Number.isFinite(Number(plain)) ? Number(plain) : undefined;
}

/** Whether kubectl takes this text for a number when it is not quoted. */
export const readsAsNumber = (text: string): boolean => numberOf(text) !== undefined;
