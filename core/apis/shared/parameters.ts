// Query parameters. One that a route does not honour is refused, since ignoring it could widen what a script acts on.
import { GkeError } from '../../gke/errors.ts';
import { isObject } from '../../gke/json.ts';
import { invalidField } from './errors.ts';

/** Those of every Google API. `jsonReply` honours the ones that shape a reply; the rest are for Google's quotas. */
const STANDARD = ['alt', 'prettyPrint', 'fields', '.xgafv', 'quotaUser', 'userIp', 'key', 'access_token'];

/** A field that maps to nothing is wanted whole. */
type Selection = Map<string, Selection>;

function standard(query: URLSearchParams, name: string): string | null {
  return query.get(name) ?? query.get(`$${name}`);
}

/** Google takes a field's name in snake case too. */
export function camelCase(name: string): string {
  return name.replace(/_(\w)/g, (_, next: string) => next.toUpperCase());
}

export function isStandardParameter(name: string): boolean {
  return STANDARD.includes(name.replace(/^\$/, ''));
}

/** Reads a partial response's mask, such as `items(name,status),nextPageToken` or `services/name`. */
function parseSelection(text: string): Selection {
  const invalid = invalidField('fields', text, 'Invalid field selection.');
  const tokens = text.match(/[\w*-]+|\S/g) ?? [];
  if (tokens.length > 1000) throw invalid;
  const readList = (into: Selection): void => {
    do readPath(into);
    while (tokens[0] === ',' && tokens.shift());
  };
  const readPath = (into: Selection): void => {
    const name = camelCase(tokens.shift() ?? '');
    if (!/^[\w*-]+$/.test(name)) throw invalid;
    const below = into.get(name) ?? new Map();
    into.set(name, below);
    if (!['/', '.', '('].includes(tokens[0] ?? '')) return;
    if (tokens.shift() !== '(') return readPath(below);
    readList(below);
    if (tokens.shift() !== ')') throw invalid;
  };
  const selection: Selection = new Map();
  readList(selection);
  if (tokens.length > 0) throw invalid;
  return selection;
}

function select(value: unknown, selection: Selection): unknown {
  if (Array.isArray(value)) return value.map((item) => select(item, selection));
  if (selection.size === 0 || !isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).flatMap(([name, item]) => {
      const below = selection.get(name) ?? selection.get('*');
      return below ? [[name, select(item, below)]] : [];
    }),
  );
}

/** Checks the query before anything is changed, and returns what makes the reply that the query asks for. */
export function jsonReply(query: URLSearchParams, isHonoured: (name: string) => boolean): (body: unknown) => Response {
  for (const name of new Set(query.keys())) {
    const shown = name.slice(0, 200);
    if (!isStandardParameter(name) && !isHonoured(name)) {
      throw new GkeError('badRequest', `Drydock does not emulate the parameter '${shown}' of this request.`);
    }
    if (new Set(query.getAll(name)).size > 1) throw new GkeError('badRequest', `The parameter '${shown}' is repeated.`);
  }
  const alt = standard(query, 'alt') ?? 'json';
  if (!/^json\b/.test(alt)) throw invalidField('alt', alt, 'Drydock answers in JSON only.');
  const fields = standard(query, 'fields');
  const selection = fields ? parseSelection(fields) : new Map();
  const indent = /^(true|1)$/i.test(standard(query, 'prettyPrint') ?? '') ? 2 : undefined;
  return (body) =>
    new Response(JSON.stringify(select(body, selection), undefined, indent), {
      headers: { 'content-type': 'application/json' },
    });
}

/** The fields that an update names, in camel case. Each must be one of `changeable`. */
export function maskedFields(mask: string, changeable: string[]): string[] {
  if (mask === '*') return changeable;
  const fields = mask.split(',').map((field) => camelCase(field.trim()));
  if (fields.every((field) => changeable.includes(field))) return fields;
  throw invalidField('updateMask', mask, `Only ${changeable.join(', ')} can be changed.`);
}
