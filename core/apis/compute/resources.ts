// The life of a stored Compute Engine resource, the same for every collection.
import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import { numericId } from '../../gke/digest.ts';
import { GkeError } from '../../gke/errors.ts';
import type { Store } from '../../store/store.ts';
import { timestamp } from '../../timing/clock.ts';
import { POLICIES } from '../iam/service-accounts.ts';
import { invalidField } from '../shared/errors.ts';
import { computeLink, resourcePath } from '../shared/identity.ts';
import { parseBody, type Body } from '../shared/input.ts';
import { checkSize, putWithinLimits } from '../shared/limits.ts';
import type { RouteCall } from '../shared/router.ts';
import type { ComputeResource } from './vpc.ts';
import { addresses } from './collections/address.ts';
import { inUse, notFound, resourceName, scopeLinks, scopePath, type Collection, type Scope } from './collection.ts';
import { disks, snapshots } from './collections/disk.ts';
import { firewalls } from './collections/firewall.ts';
import { networks } from './collections/network.ts';
import { recordOperation, type ComputeOperation } from './operations.ts';
import { routes } from './collections/route.ts';
import { routers } from './collections/router.ts';
import { nodeGroups, nodeTemplates } from './collections/sole-tenancy.ts';
import { securityPolicies } from './collections/security-policy.ts';
import { sslPolicies } from './collections/ssl-policy.ts';
import { subnetworks } from './collections/subnetwork.ts';

export const COLLECTIONS: Collection[] = [
  networks,
  subnetworks,
  firewalls,
  routes,
  routers,
  addresses,
  sslPolicies,
  securityPolicies,
  nodeTemplates,
  nodeGroups,
  disks,
  snapshots,
];

const descriptionSchema = z.object({ description: z.string().max(2048).optional() });

export interface Place {
  call: RouteCall;
  collection: Collection;
  scope: Scope;
}

function pathOf({ collection, scope }: Place, name: string): string {
  return `${scopePath(scope)}/${collection.name}/${name}`;
}

export function listInProject(store: Store, collection: Collection, project: string): ComputeResource[] {
  return collection.list?.(store, project) ?? store.resources.list(collection.name, `projects/${project}/`);
}

export function listResources(place: Place): ComputeResource[] {
  const prefix = computeLink(pathOf(place, ''));
  return listInProject(place.call.store, place.collection, place.scope.project).filter(({ selfLink }) =>
    selfLink.startsWith(prefix),
  );
}

export function getResource(place: Place, name: string): ComputeResource {
  const resource = listResources(place).find((candidate) => candidate.name === name || candidate.id === name);
  if (!resource) throw notFound(pathOf(place, name));
  return resource;
}

/** As a read shows it. */
export function withUsers({ call, collection, scope }: Place, resource: ComputeResource): ComputeResource {
  const users = collection.liveUsers?.(call, scope.project, resource) ?? [];
  return { ...resource, ...(users.length > 0 && { users, ...(!collection.keepsStatusInUse && { status: 'IN_USE' }) }) };
}

function save({ call, collection, scope }: Place, verb: string, resource: ComputeResource): ComputeOperation {
  putWithinLimits(call.store, collection.name, resourcePath(resource.selfLink), resource, collection.limit);
  return recordOperation(call, scope, verb, resource);
}

function settle({ call, collection, scope }: Place, draft: Body, previous?: ComputeResource & Body): Body {
  // Before the checks, some of which compare each entry of a list with every other.
  checkSize(draft, previous);
  if (draft.description !== previous?.description) parseBody(descriptionSchema, draft, 'resource');
  return collection.settle({ store: call.store, query: call.query, scope, draft, previous });
}

export function insertResource(place: Place, draft: Body): ComputeOperation {
  const { call, collection, scope } = place;
  const { name } = parseBody(z.object({ name: resourceName }), draft, 'resource');
  const path = pathOf(place, name);
  if (listResources(place).some((other) => other.name === name)) {
    throw new GkeError('alreadyExists', `The resource '${path}' already exists`);
  }
  return save(place, 'insert', {
    ...settle(place, draft),
    kind: collection.kind,
    id: numericId(randomUUID(), 19),
    name,
    selfLink: computeLink(path),
    creationTimestamp: timestamp(call.clock),
    ...scopeLinks(scope),
  });
}

/** `edit` turns the resource as it is into the draft of what it should be. */
export function updateResource(
  place: Place,
  target: string,
  verb: string,
  edit: (current: Body) => Body,
): ComputeOperation {
  const { collection, scope } = place;
  const previous: ComputeResource & Body = getResource(place, target);
  const draft = edit(previous);
  for (const field of ['fingerprint', 'labelFingerprint']) {
    if (!draft[field] || draft[field] === previous[field]) continue;
    throw new GkeError('conditionNotMet', `Supplied ${field} does not match the current one. Read the resource again.`);
  }
  const { kind, id, name, selfLink, creationTimestamp } = previous;
  const next = settle(place, { name, ...draft }, previous);
  const changed = ['name', ...collection.immutable].find((field) => (next[field] ?? '') !== (previous[field] ?? ''));
  if (changed) throw invalidField(`resource.${changed}`, next[changed], 'This field cannot be changed.');
  return save(place, verb, { ...next, kind, id, name, selfLink, creationTimestamp, ...scopeLinks(scope) });
}

export function deleteResource(place: Place, name: string): ComputeOperation {
  const { call, collection, scope } = place;
  const resource = getResource(place, name);
  const [user] = collection.liveUsers?.(call, scope.project, resource) ?? [];
  if (user) throw inUse(collection.kind.replace('compute#', ''), resource, user);
  collection.release?.(call.store, scope.project, resource);
  for (const kind of [collection.name, POLICIES]) call.store.resources.delete(kind, resourcePath(resource.selfLink));
  return recordOperation(call, scope, 'delete', resource);
}
