import { invalidField } from '../shared/errors.ts';
import { resourcePath } from '../shared/identity.ts';
import { pageOf, type Page } from '../shared/pages.ts';
import { route, type Route, type RouteCall, type Variables } from '../shared/router.ts';
import { computeFilter } from './filter.ts';

/** Here no scope ever fails, and each list already has every scope that its kind can be in. */
export const LIST_PARAMETERS = ['filter', 'maxResults', 'pageToken', 'orderBy', 'returnPartialSuccess'];
const AGGREGATED_PARAMETERS = [...LIST_PARAMETERS, 'includeAllScopes'];

/** The latest time that a `Date` holds. */
const END_OF_TIME = 8.64e15;

export interface Listed {
  selfLink: string;
  creationTimestamp?: string;
  insertTime?: string;
}

type Lister<Template> = (at: Record<Variables<Template>, string>, call: RouteCall) => Listed[] | Promise<Listed[]>;

function newestFirst({ creationTimestamp, insertTime, selfLink }: Listed): string {
  return `${END_OF_TIME - Date.parse(creationTimestamp ?? insertTime ?? '')} ${selfLink}`;
}

export function computePage<T extends Listed>(all: T[], query: URLSearchParams): Page<T> {
  const order = query.get('orderBy') || 'name';
  if (order !== 'name' && order !== 'creationTimestamp desc') {
    throw invalidField('orderBy', order, 'Only "name" and "creationTimestamp desc" are supported.');
  }
  const keyOf = order === 'name' ? ({ selfLink }: Listed): string => selfLink : newestFirst;
  return pageOf(all.filter(computeFilter(query.get('filter') ?? '')), keyOf, query, 'maxResults');
}

export function listRoute<Template extends string>(template: Template, kind: string, list: Lister<Template>): Route {
  const answer = async (at: Record<Variables<Template>, string>, call: RouteCall): Promise<object> => {
    const { items, nextPageToken } = computePage(await list(at, call), call.query);
    return { kind: `${kind}List`, items: items.length > 0 ? items : undefined, nextPageToken };
  };
  return route('GET', template, answer, LIST_PARAMETERS);
}

/** A whole project's resources of one collection, by zone or region. */
export function aggregatedRoute(collection: string, kind: string, list: Lister<'{project}'>): Route {
  const answer = async (at: { project: string }, call: RouteCall): Promise<object> => {
    const { items, nextPageToken } = computePage(await list(at, call), call.query);
    const byScope = Map.groupBy(items, ({ selfLink }) => resourcePath(selfLink).split('/').slice(2, -2).join('/'));
    const scopes = Object.fromEntries([...byScope].map(([scope, members]) => [scope, { [collection]: members }]));
    return { kind: `${kind}AggregatedList`, items: scopes, nextPageToken };
  };
  const template = `/compute/v1/projects/{project}/aggregated/${collection}` as '{project}';
  return route('GET', template, answer, AGGREGATED_PARAMETERS);
}
