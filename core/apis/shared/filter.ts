// The grammar of Google's list filters (AIP-160), with Compute Engine's `eq` and `ne`. Each API says what a term means.
import { RE2JS } from 're2js';
import type { GkeError } from '../../gke/errors.ts';
import { invalidField } from './errors.ts';

const MAX_LENGTH = 4096;
const MAX_DEPTH = 50;
const TERM_START = /^([A-Za-z_][\w.-]*)(?:\s*(<=|>=|!=|[=<>:])\s*|\s+(eq|ne)\s+)/;
const QUOTED = /^"((?:[^"\\]|\\.)*)"|^'((?:[^'\\]|\\.)*)'/s;

export interface Term {
  field: string;
  operator: '=' | '!=' | '<' | '>' | '<=' | '>=' | ':' | 'eq' | 'ne';
  value: string;
}

export type Test<T> = (item: T) => boolean;

export function invalidFilter(filter: string, problem: string): GkeError {
  return invalidField('filter', filter, `Invalid list filter expression. ${problem}`);
}

/** Whether a whole text is `pattern`, in which `*` stands for anything. */
export function wildcardTest(pattern: string): Test<string> {
  if (!pattern.includes('*')) return (text) => text === pattern;
  const parts = pattern.split('*').map((part) => RE2JS.quote(part));
  const expression = RE2JS.compile(parts.join('.*'), RE2JS.DOTALL);
  return (text) => expression.matches(text);
}

/** A regular expression without quotes runs to the parenthesis that closes its term. */
function bareExpression(text: string): string {
  let depth = 0;
  for (const { 0: token, index } of text.matchAll(/\\.|[()]/g)) {
    if (token === '(') depth++;
    if (token === ')' && depth-- === 0) return text.slice(0, index);
  }
  return text;
}

class Parser<T> {
  readonly #filter: string;
  readonly #testOf: (term: Term) => Test<T>;
  #rest: string;

  constructor(filter: string, testOf: (term: Term) => Test<T>) {
    this.#filter = filter;
    this.#testOf = testOf;
    this.#rest = filter.trim();
  }

  whole(): Test<T> {
    const test = this.#conjunction(0);
    if (this.#rest) throw this.#unexpected();
    return test;
  }

  #unexpected(): GkeError {
    return invalidFilter(this.#filter, this.#rest ? `Unexpected "${this.#rest.slice(0, 40)}".` : 'It ends too soon.');
  }

  #take(pattern: RegExp): RegExpExecArray | null {
    const found = pattern.exec(this.#rest);
    if (found) this.#skip(found[0]);
    return found;
  }

  #skip(text: string): void {
    this.#rest = this.#rest.slice(text.length).trimStart();
  }

  /** Terms side by side are joined by AND. */
  #conjunction(depth: number): Test<T> {
    const tests = [this.#disjunction(depth)];
    while (this.#take(/^AND\b/) || /^[^)]/.test(this.#rest)) tests.push(this.#disjunction(depth));
    return (item) => tests.every((test) => test(item));
  }

  /** In Google's filters, OR binds tighter than AND. */
  #disjunction(depth: number): Test<T> {
    const tests = [this.#operand(depth)];
    while (this.#take(/^OR\b/)) tests.push(this.#operand(depth));
    return (item) => tests.some((test) => test(item));
  }

  #operand(depth: number): Test<T> {
    if (depth > MAX_DEPTH) throw invalidFilter(this.#filter, `It is nested over ${MAX_DEPTH} deep.`);
    if (this.#take(/^(NOT\b|-)/)) {
      const negated = this.#operand(depth + 1);
      return (item) => !negated(item);
    }
    if (!this.#take(/^\(/)) return this.#testOf(this.#term());
    const test = this.#conjunction(depth + 1);
    if (!this.#take(/^\)/)) throw this.#unexpected();
    return test;
  }

  #term(): Term {
    const [, field, sign, word] = this.#take(TERM_START) ?? [];
    if (!field) throw this.#unexpected();
    const operator = (sign ?? word) as Term['operator'];
    const [, double, single] = this.#take(QUOTED) ?? [];
    const quoted = double ?? single;
    // A regular expression keeps its escapes, which are its own.
    if (quoted !== undefined) return { field, operator, value: word ? quoted : quoted.replace(/\\(.)/gs, '$1') };
    const bare = word ? bareExpression(this.#rest) : /^[^\s()]*/.exec(this.#rest)?.[0];
    if (!bare || /^["']/.test(bare)) throw this.#unexpected();
    this.#skip(bare);
    return { field, operator, value: bare.trimEnd() };
  }
}

/** No filter keeps everything. */
export function parseFilter<T>(filter: string, testOf: (term: Term) => Test<T>): Test<T> {
  if (filter.length > MAX_LENGTH) throw invalidFilter(filter, `It is longer than ${MAX_LENGTH} characters.`);
  return filter.trim() ? new Parser(filter, testOf).whole() : () => true;
}
