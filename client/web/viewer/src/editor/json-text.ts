// Changes one value in a JSON text, and leaves every other byte as its author wrote it.
import { findNodeAtLocation, parseTree } from 'jsonc-parser';
import type { Node } from 'jsonc-parser';

export type Path = (string | number)[];

const LINE_LIMIT = 100;

/** A space stands in for a byte-order mark, so that offsets stay right. */
function withoutBom(text: string): string {
  return text.replace(/^\uFEFF/, ' ');
}

/** A drag edits the same text again and again, so the last tree is kept. */
let parsed: { text: string; root: Node | undefined } | undefined;

function nodeAt(text: string, path: Path): Node | undefined {
  if (parsed?.text !== text) {
    parsed = { text, root: parseTree(withoutBom(text)) };
  }
  return parsed.root && findNodeAtLocation(parsed.root, [...path]);
}

function endOf({ offset, length }: Node): number {
  return offset + length;
}

function newlineOf(text: string): string {
  return text.includes('\r\n') ? '\r\n' : '\n';
}

/** The line break and indentation with which the line that holds `offset` begins. */
function marginAt(text: string, offset: number): string {
  const line = text.slice(text.lastIndexOf('\n', offset) + 1, offset);
  return newlineOf(text) + (/^[ \t]*/.exec(line)?.[0] ?? '');
}

/** One step of indentation is that of the text's first indented line. */
function indentOf(text: string): string {
  return /\n([ \t]+)\S/.exec(text)?.[1] ?? '  ';
}

/** Prints a value on one line if it fits, as a person would write it. */
function print(value: unknown, margin: string, indent: string, broken = false): string {
  if (typeof value !== 'object' || value === null) {
    return JSON.stringify(value);
  }
  const [open, close] = Array.isArray(value) ? '[]' : '{}';
  const inner = margin + indent;
  const items = Object.entries(value).map(([key, item]) => {
    return (Array.isArray(value) ? '' : `${JSON.stringify(key)}: `) + print(item, inner, indent);
  });
  const line = `${open}${items.join(', ')}${close}`;
  return !broken && margin.length + line.length <= LINE_LIMIT
    ? line
    : `${open}${inner}${items.join(`,${inner}`)}${margin}${close}`;
}

function splice(text: string, from: number, to: number, inserted: string): string {
  return text.slice(0, from) + inserted + text.slice(to);
}

export function parse(text: string): unknown {
  return JSON.parse(withoutBom(text));
}

export function valueAt(text: string, path: Path): unknown {
  const node = nodeAt(text, path);
  return node && JSON.parse(text.slice(node.offset, endOf(node)));
}

/** Pairs the nodes of a list or a table with a value's items, if it has the same keys. */
function matchItems({ type, children = [] }: Node, value: unknown): [Node, unknown][] | undefined {
  if (typeof value !== 'object' || value === null) {
    return undefined;
  }
  const items = new Map<unknown, unknown>(
    Array.isArray(value) ? value.entries() : Object.entries(value),
  );
  const pairs = children.map((child, index): [Node, unknown] => {
    const [key, item] = type === 'object' ? (child.children as Node[]) : [{ value: index }, child];
    return [item, items.get(key.value)];
  });
  const matches =
    type === (Array.isArray(value) ? 'array' : 'object') &&
    pairs.length === items.size &&
    pairs.every(([, item]) => item !== undefined);
  return matches ? pairs : undefined;
}

/** Returns a node's text with a new value, in which the parts that are equal stay as written. */
function reprint(text: string, node: Node, value: unknown, broken = false): string {
  const pairs = matchItems(node, value);
  if (!pairs) {
    if (node.value === value) {
      return text.slice(node.offset, endOf(node));
    }
    return typeof value === 'object'
      ? print(value, marginAt(text, node.offset), indentOf(text), broken)
      : JSON.stringify(value);
  }
  let [printed, next] = ['', node.offset];
  for (const [child, item] of pairs) {
    printed += text.slice(next, child.offset) + reprint(text, child, item);
    next = endOf(child);
  }
  return printed + text.slice(next, endOf(node));
}

/** An index of -1 appends. Parents that are missing are made. */
export function withValue(text: string, path: Path, value: unknown): string {
  const key = path[path.length - 1];
  const node = nodeAt(text, path);
  if (node) {
    // The world's own lists have an item on each line.
    return splice(text, node.offset, endOf(node), reprint(text, node, value, path.length === 1));
  }
  const parent = nodeAt(text, path.slice(0, -1));
  const last = parent?.children?.at(-1);
  if (!parent || !last) {
    return withValue(text, path.slice(0, -1), typeof key === 'number' ? [value] : { [key]: value });
  }
  const hasOwnLine = text.lastIndexOf('\n', last.offset) > parent.offset;
  const margin = marginAt(text, last.offset);
  const label = typeof key === 'number' ? '' : `${JSON.stringify(key)}: `;
  const printed = print(value, margin, indentOf(text), path.length === 1);
  const item = `,${hasOwnLine ? margin : ' '}${label}${printed}`;
  return splice(text, endOf(last), endOf(last), item);
}

/** Puts an item into a list, before the one that has the index now. */
export function withItem(text: string, list: Path, index: number, value: unknown): string {
  const next = nodeAt(text, [...list, index]);
  if (!next?.parent) {
    return withValue(text, [...list, -1], value);
  }
  const margin = marginAt(text, next.offset);
  const beginsLine = text.endsWith(margin, next.offset);
  return splice(
    text,
    next.offset,
    next.offset,
    `${print(value, margin, indentOf(text))},${beginsLine ? margin : ' '}`,
  );
}

export function withoutValue(text: string, path: Path): string {
  const value = nodeAt(text, path);
  const item = value?.parent?.type === 'property' ? value.parent : value;
  const siblings = item?.parent?.children;
  if (!item?.parent || !siblings) {
    return text;
  }
  const index = siblings.indexOf(item);
  if (index + 1 < siblings.length) {
    return splice(text, item.offset, siblings[index + 1].offset, '');
  }
  if (index > 0) {
    return splice(text, endOf(siblings[index - 1]), endOf(item), '');
  }
  return splice(text, item.parent.offset + 1, endOf(item.parent) - 1, '');
}
