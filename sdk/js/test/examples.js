// Reads the examples out of proto.txt, so that a new one is tested as soon as it is written.
import { readFileSync } from 'node:fs';

export const proto = readFileSync(new URL('../../../proto.txt', import.meta.url), 'utf8');

export function section(title) {
  const start = proto.search(new RegExp(`^\\d+  ${title}$`, 'm'));
  return proto.slice(start).split(/\n\n\n(?=\d+ {2}[A-Z])/)[0];
}

export const fromHex = (hex) => new Uint8Array(Buffer.from(hex.replaceAll(' ', ''), 'hex'));

/** Each has the heading that it is under, its name, its fields in words, and its bytes. */
export const examples = [];

let group;
for (const line of section('EXAMPLES').split('Reckoning\n')[0].split('\n')) {
  const start = /^ {2}(\w+) *(.*)$/.exec(line);
  if (/^[A-Z][a-z]+( [a-z]+)?$/.test(line)) group = line;
  else if (start) examples.push({ group, name: start[1], words: start[2], hex: '' });
  else if (/^ += /.test(line)) examples.at(-1).hex += line.split('=')[1];
  else if (/^ {3}/.test(line)) examples.at(-1).words += ` ${line.trim()}`;
}
for (const example of examples) example.bytes = fromHex(example.hex);
