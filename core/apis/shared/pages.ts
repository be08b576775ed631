import { invalidField } from './errors.ts';

export const PAGE_PARAMETERS = ['pageSize', 'pageToken'];

const MAX_PAGE_SIZE = 500;
const TOKEN_MARK = 'after:';

export interface Page<T> {
  items: T[];
  nextPageToken?: string;
}

/** In order of key. A token holds the last key given, so a client that deletes as it reads skips nothing. */
export function pageOf<T>(
  all: T[],
  keyOf: (item: T) => string,
  query: URLSearchParams,
  sizeParameter = 'pageSize',
): Page<T> {
  const asked = query.get(sizeParameter) || '0';
  if (!/^\d+$/.test(asked)) throw invalidField(sizeParameter, asked, 'Must be a whole number.');
  const size = Math.min(Number(asked) || MAX_PAGE_SIZE, MAX_PAGE_SIZE);
  const token = query.get('pageToken') ?? '';
  const position = Buffer.from(token, 'base64url').toString();
  if (token && !position.startsWith(TOKEN_MARK)) {
    throw invalidField('pageToken', token, 'It must come from an earlier page.');
  }
  const after = position.slice(TOKEN_MARK.length);
  const rest = all
    .map((item) => ({ item, key: keyOf(item) }))
    .filter(({ key }) => key > after)
    .sort((a, b) => (a.key < b.key ? -1 : 1));
  const last = rest.length > size ? rest[size - 1] : undefined;
  return {
    items: rest.slice(0, size).map(({ item }) => item),
    nextPageToken: last && Buffer.from(TOKEN_MARK + last.key).toString('base64url'),
  };
}

/** One page as most APIs send it, with the items under `name`. */
export function listReply<T>(name: string, all: T[], keyOf: (item: T) => string, query: URLSearchParams): object {
  const { items, nextPageToken } = pageOf(all, keyOf, query);
  return { [name]: items.length > 0 ? items : undefined, nextPageToken };
}
