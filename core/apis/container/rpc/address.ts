import { GkeError } from '../../../gke/errors.ts';
import { clusterPath, type ClusterKey } from '../../../gke/names.ts';
import { poolNotFound } from '../../../gke/plan/update-cluster.ts';
import { errorOf, invalid, refuse } from '../../../gke/problem.ts';
import { poolAccessProblems } from '../../../gke/rules/autopilot.ts';
import { locationProblems } from '../../../gke/rules/names.ts';
import type { ClusterRecord, PoolRecord } from '../../../store/records.ts';
import type { ManagerContext } from '../../../clusters/context.ts';

/** A request names its resource by a path, or by the older fields. */
export interface Address {
  name?: string;
  parent?: string;
  projectId?: string;
  zone?: string;
  clusterId?: string;
  nodePoolId?: string;
  operationId?: string;
}

export interface Place {
  project: string;
  location: string;
}

const ANY_LOCATION = '-';

const OLDER_FIELDS = {
  projects: 'projectId',
  locations: 'zone',
  clusters: 'clusterId',
  nodePools: 'nodePoolId',
  operations: 'operationId',
} as const;

type Collection = keyof typeof OLDER_FIELDS;

/** The resource's id in each of the collections. */
export function idsOf<const Path extends Collection[]>(
  request: Address,
  ...path: Path
): { [Index in keyof Path]: string } {
  const named = request.name ?? request.parent;
  const segments = named?.replace(/^(projects\/[^/]+)\/zones\//, '$1/locations/').split('/');
  const ids = path.map((collection, index) => {
    if (!segments) return request[OLDER_FIELDS[collection]];
    return segments.length === 2 * path.length && segments[2 * index] === collection
      ? segments[2 * index + 1]
      : undefined;
  });
  if (ids.every(Boolean)) return ids as { [Index in keyof Path]: string };
  const form = path.map((collection) => `${collection}/*`).join('/');
  const field = request.parent === undefined ? 'name' : 'parent';
  throw errorOf(invalid(field, `"${named ?? ''}" must have the form ${form}.`));
}

/** A location that exists, or `-` for all of them. */
export function placeOf(request: Address): Place {
  const [project, location] = idsOf(request, 'projects', 'locations');
  if (location !== ANY_LOCATION) refuse(locationProblems(location));
  return { project, location };
}

export function isIn({ project, location }: Place, key: ClusterKey): boolean {
  return key.project === project && (location === ANY_LOCATION || location === key.location);
}

function clusterAt({ store }: ManagerContext, key: ClusterKey): ClusterRecord {
  refuse(locationProblems(key.location));
  const record = store.clusters.find(key);
  if (!record) throw new GkeError('notFound', `Not found: ${clusterPath(key)}.`);
  return record;
}

export function findCluster(context: ManagerContext, request: Address): ClusterRecord {
  const [project, location, name] = idsOf(request, 'projects', 'locations', 'clusters');
  return clusterAt(context, { project, location, name });
}

/** Refuses the pools of an Autopilot cluster, whether they exist or not. */
export function findPool(context: ManagerContext, request: Address): [ClusterRecord, PoolRecord] {
  const [project, location, name, poolName] = idsOf(request, 'projects', 'locations', 'clusters', 'nodePools');
  const record = clusterAt(context, { project, location, name });
  refuse(poolAccessProblems(record.cluster));
  const pool = context.store.pools.get(record.id, poolName);
  if (!pool) throw errorOf(poolNotFound('name', poolName));
  return [record, pool];
}

export function requireEtag(sent: string | undefined, present: string | undefined, field: string): void {
  if (!sent || sent === present) return;
  throw new GkeError('aborted', `The etag "${sent}" is out of date. Read the resource again and retry.`, { field });
}
