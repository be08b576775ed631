// A page costs one step along an index for each object on it and one seek for each prefix, however large the bucket.
import * as z from 'zod';
import type { ObjectPosition, ObjectRecord } from '../../../store/objects.ts';
import type { Store } from '../../../store/store.ts';
import { invalidField } from '../../shared/errors.ts';
import { permitted } from '../access.ts';
import { wholeNumber } from '../conditions.ts';
import type { StorageCall } from '../route.ts';
import { globMatcher } from './glob.ts';
import { objectView } from './view.ts';

const MAX_RESULTS = 1000;
/** A glob may match few of the names that it is tried on. Clients go on to the next page, even from an empty one. */
const MAX_TRIED = 10_000;
const LAST_CHARACTER = 0x10ffff;

export const LIST_PARAMETERS = [
  ...'prefix delimiter includeTrailingDelimiter versions'.split(' '),
  ...'startOffset endOffset matchGlob maxResults pageToken'.split(' '),
];

const positionSchema = z.object({ name: z.string(), generation: z.number() });

/** JavaScript compares UTF-16, whose order differs. */
function isBefore(a: string, b: string): boolean {
  return Buffer.compare(Buffer.from(a), Buffer.from(b)) < 0;
}

/** The first place after every name that starts with the prefix. */
function beyond(prefix: string): ObjectPosition | undefined {
  const points = Array.from(prefix, (character) => character.codePointAt(0) ?? 0);
  const index = points.findLastIndex((point) => point < LAST_CHARACTER);
  const last = points[index];
  if (last === undefined) return undefined;
  return { name: String.fromCodePoint(...points.slice(0, index), last === 0xd7ff ? 0xe000 : last + 1), generation: 0 };
}

function tokenOf(position: ObjectPosition): string {
  return Buffer.from(JSON.stringify(position)).toString('base64url');
}

function positionOf(token: string): ObjectPosition {
  try {
    return positionSchema.parse(JSON.parse(Buffer.from(token, 'base64url').toString()));
  } catch {
    throw invalidField('pageToken', token, 'It must come from an earlier page.');
  }
}

function startOf(query: URLSearchParams): ObjectPosition {
  const token = query.get('pageToken');
  const bounds = ['prefix', 'startOffset'].map((bound) => ({ name: query.get(bound) ?? '', generation: 0 }));
  const first = token ? positionOf(token) : { name: '', generation: 0 };
  return bounds.reduce((latest, bound) => (isBefore(latest.name, bound.name) ? bound : latest), first);
}

interface Page {
  items: ObjectRecord[];
  prefixes: string[];
  nextPageToken?: string;
}

export function readPage(store: Store, bucket: string, query: URLSearchParams): Page {
  const text = (name: string): string => query.get(name) ?? '';
  const flag = (name: string): boolean => /^true$/i.test(text(name));
  const [prefix, delimiter, end, glob] = [text('prefix'), text('delimiter'), text('endOffset'), text('matchGlob')];
  const matches = glob ? globMatcher(glob) : () => true;
  const size = Math.min(wholeNumber('maxResults', text('maxResults')) || MAX_RESULTS, MAX_RESULTS);
  const page: Page = { items: [], prefixes: [] };
  let start: ObjectPosition | undefined = startOf(query);
  let folder: string | undefined;
  let tried = 0;
  while (start) {
    const objects = store.objects.from(bucket, start, flag('versions'));
    start = undefined;
    for (const object of objects) {
      const { name, generation } = object;
      if (!name.startsWith(prefix) || (end && !isBefore(name, end))) return page;
      const cut = delimiter ? name.indexOf(delimiter, prefix.length) : -1;
      const within = cut < 0 ? undefined : name.slice(0, cut + delimiter.length);
      // A page never ends inside a prefix, which the next would then give again.
      if (within === undefined || within !== folder) {
        const full = page.items.length + page.prefixes.length >= size || ++tried > MAX_TRIED;
        if (full) return { ...page, nextPageToken: tokenOf({ name, generation }) };
        if (within !== undefined && matches(within)) page.prefixes.push(within);
      }
      folder = within;
      if (within !== undefined && !(within === name && flag('includeTrailingDelimiter'))) {
        start = beyond(within);
        break;
      }
      if (matches(name)) page.items.push(object);
    }
  }
  return page;
}

export function listObjects(call: StorageCall, name: string): object {
  const bucket = permitted(call, name, 'objects.list');
  const { items, prefixes, nextPageToken } = readPage(call.store, name, call.query);
  return {
    kind: 'storage#objects',
    nextPageToken,
    prefixes: prefixes.length > 0 ? prefixes : undefined,
    items: items.length > 0 ? items.map((object) => objectView(call, object, bucket)) : undefined,
  };
}
