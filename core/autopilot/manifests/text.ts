import { MIB } from '../../gke/quantity.ts';

export const LARGEST_INPUT = 64 * MIB;
export const TOO_LARGE = 'The input is larger than 64 MiB. Split it into smaller files.';

const JSON_START = /^\s*\{\s*"/;

/** Something wrong at an offset of a document's text. */
export class TextError extends Error {
  readonly offset: number;

  constructor(message: string, offset: number) {
    super(message);
    this.name = 'TextError';
    this.offset = offset;
  }
}

/** A piece of a file that holds one document, and the line on which it starts. */
export interface Chunk {
  text: string;
  line: number;
}

function lineStarts(text: string): number[] {
  const starts = [0];
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) starts.push(at + 1);
  return starts;
}

/** Turns offsets of a chunk into line numbers of its file. */
export function lineFinder({ text, line }: Chunk): (offset: number) => number {
  const starts = lineStarts(text);
  return (offset) => {
    let [low, high] = [0, starts.length];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if ((starts[middle] ?? 0) <= offset) low = middle;
      else high = middle;
    }
    return line + low;
  };
}

function* cut({ text, line }: Chunk, offsets: Iterable<number>): Generator<Chunk> {
  let start = 0;
  for (const end of offsets) {
    const piece = text.slice(start, end);
    yield { text: piece, line };
    line += lineStarts(piece).length - 1;
    start = end;
  }
  yield { text: text.slice(start), line };
}

/** Where one JSON object ends and the next begins, as in the output of `jq` or `kubectl -o json`. */
function* jsonBoundaries(text: string): Generator<number> {
  if (!JSON_START.test(text)) return;
  let [depth, quoted] = [0, false];
  for (let at = 0; at < text.length; at += 1) {
    const character = text[at];
    if (quoted && character === '\\') at += 1;
    else if (character === '"') quoted = !quoted;
    else if (!quoted && character === '{') depth += 1;
    else if (!quoted && character === '}' && --depth === 0) yield at + 1;
  }
}

function isJson(text: string): boolean {
  try {
    return JSON_START.test(text) && JSON.parse(text) !== null;
  } catch {
    return false;
  }
}

function* separators(text: string): Generator<number> {
  for (const match of text.matchAll(/\n---/g)) yield match.index + 1;
}

/** Like kubectl, this splits before it parses, so a broken document does not hide the ones after it. */
export function* splitDocuments(file: string): Generator<Chunk & { isJson: boolean }> {
  // Each document may start with a byte order mark, as it does in files that were joined with `---` between them.
  const text = file.replace(/\r\n?/g, '\n').replace(/(^|\n---.*\n)\uFEFF/g, '$1');
  for (const document of cut({ text, line: 1 }, separators(text))) {
    for (const chunk of cut(document, jsonBoundaries(document.text))) yield { ...chunk, isJson: isJson(chunk.text) };
  }
}
