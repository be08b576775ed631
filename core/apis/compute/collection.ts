import * as z from 'zod';
import { isKnownLocation } from '../../gke/catalog/locations.ts';
import { GkeError } from '../../gke/errors.ts';
import { isZone } from '../../gke/names.ts';
import type { Store } from '../../store/store.ts';
import type { ApiContext } from '../api.ts';
import { invalidField } from '../shared/errors.ts';
import { computeLink, resourcePath } from '../shared/identity.ts';
import type { Body } from '../shared/input.ts';
import { findNetwork, type ComputeResource, type Network } from './vpc.ts';

export const PROJECT = '/compute/v1/projects/{project}';

export interface Scope {
  project: string;
  /** What is global has neither. */
  region?: string;
  zone?: string;
}

export interface Change<T> {
  store: Store;
  scope: Scope;
  /** The whole resource as the client wants it, unchecked. */
  draft: Body;
  previous?: T;
  query: URLSearchParams;
}

/** A custom method, which turns the resource as it is into the draft of what it should be. */
export interface Verb {
  method?: 'POST' | 'PATCH';
  /** The query parameters that `edit` reads. */
  parameters?: string[];
  edit: (current: Body, request: Body, query: URLSearchParams) => Body;
}

/** A verb whose request holds the new values of these fields. */
export function setter(...fields: string[]): Verb {
  return {
    edit: (current, request) => ({
      ...current,
      ...Object.fromEntries(fields.map((field) => [field, request[field] ?? null])),
    }),
  };
}

/** What sets one kind of Compute Engine resource apart from the others. */
export interface Collection<T extends ComputeResource = ComputeResource> {
  /** As in its path, and its kind in the store. */
  name: string;
  kind: string;
  scopes: ('global' | 'regional' | 'zonal')[];
  immutable: string[];
  /** How many a project may store, where that is fewer than usual. */
  limit?: number;
  verbs?: Record<string, Verb>;
  /** The query parameters that `settle` reads. */
  insertParameters?: string[];
  /** Those that a patch may have. */
  patchParameters?: string[];
  /** Custom methods that answer with a part of the resource. */
  reads?: Record<string, { parameters: string[]; read: (current: Body, query: URLSearchParams) => Body }>;
  /** The links of what uses the resource in a running cluster. While there are any, it is `IN_USE`, and stays. */
  liveUsers?(context: ApiContext, project: string, resource: T): string[];
  /** Its users show, but its status does not turn to `IN_USE`. */
  keepsStatusInUse?: boolean;
  /** Whether each resource has an IAM policy of its own. */
  hasPolicy?: boolean;
  /** Checks the draft and fills in defaults. */
  settle(change: Change<T>): Body;
  /** A project's resources, where these are more than the stored ones. */
  list?(store: Store, project: string): T[];
  /** Refuses the deletion, or removes what goes with the resource. */
  release?(store: Store, project: string, resource: T): void;
  /** Work that follows the commit of an insert or a deletion. The reply waits for it. */
  finish?(context: ApiContext, path: string, operationType: string): Promise<void>;
}

const NAME = '(?:[a-z](?:[-a-z0-9]{0,61}[a-z0-9])?)';
export const resourceName = z.string().regex(new RegExp(`^${NAME}$`), `Must be a match of regex '${NAME}'`);

export function scopePath({ project, region, zone }: Scope): string {
  if (zone) return `projects/${project}/zones/${zone}`;
  return `projects/${project}/${region ? `regions/${region}` : 'global'}`;
}

export function scopeLinks(scope: Scope): { region?: string; zone?: string } {
  const link = computeLink(scopePath(scope));
  return { region: scope.region && link, zone: scope.zone && link };
}

export function checkedScope({ project, region, zone }: Scope): Scope {
  if (zone && !(isKnownLocation(zone) && isZone(zone))) throw invalidField('zone', zone, 'Unknown zone.');
  if (region && (!isKnownLocation(region) || isZone(region))) throw invalidField('region', region, 'Unknown region.');
  return { project, region, zone };
}

export function notFound(path: string): GkeError {
  return new GkeError('notFound', `The resource '${path}' was not found`);
}

export function inUse(noun: string, resource: ComputeResource, user: string): GkeError {
  const path = resourcePath(resource.selfLink);
  return new GkeError('inUse', `The ${noun} resource '${path}' is already being used by '${resourcePath(user)}'`);
}

/** Finds a network by its link or a partial one. */
export function referencedNetwork(store: Store, project: string, reference: string): Network {
  const match = /^(?:projects\/([^/]+)\/)?global\/networks\/([^/]+)$/.exec(resourcePath(reference));
  if (!match) throw invalidField('resource.network', reference, 'The URL is malformed.');
  const [, owner = project, name = ''] = match;
  if (owner !== project) throw invalidField('resource.network', reference, 'Cross-project references are not allowed.');
  const network = findNetwork(store, project, name);
  if (!network) throw notFound(`projects/${project}/global/networks/${name}`);
  return network;
}
