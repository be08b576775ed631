import { randomUUID } from 'node:crypto';
import { numericId } from '../../gke/digest.ts';
import type { Resources } from '../../store/resources.ts';
import { timestamp } from '../../timing/clock.ts';
import { invalidField } from '../shared/errors.ts';
import { computeLink, resourcePath } from '../shared/identity.ts';
import { route, type Route, type RouteCall, type Variables } from '../shared/router.ts';
import { notFound, scopeLinks, scopePath, type Scope } from './collection.ts';

const KIND = 'computeOperations';
const KEPT_PER_SCOPE = 100;
const UUID = /^[\da-f]{8}(-?[\da-f]{4}){3}-?[\da-f]{12}$/i;

export type ComputeOperation = {
  name: string;
  selfLink: string;
  operationType: string;
  targetLink: string;
  clientOperationId?: string;
};

export function listOperations(resources: Resources, scope: Scope): ComputeOperation[] {
  return resources.list(KIND, `${scopePath(scope)}/`);
}

export function listProjectOperations(resources: Resources, project: string): ComputeOperation[] {
  return resources.list(KIND, `projects/${project}/`);
}

export function getOperation(resources: Resources, scope: Scope, name: string): ComputeOperation {
  const path = `${scopePath(scope)}/operations/${name}`;
  const operation = resources.get<ComputeOperation>(KIND, path);
  if (!operation) throw notFound(path);
  return operation;
}

/** These changes are only records, so their operations are done as soon as they exist. */
export function recordOperation(
  { store: { resources }, clock, query }: RouteCall,
  scope: Scope,
  operationType: string,
  target: { id: string; selfLink: string },
): ComputeOperation {
  for (const old of listOperations(resources, scope).slice(0, 1 - KEPT_PER_SCOPE)) {
    resources.delete(KIND, resourcePath(old.selfLink));
  }
  const now = timestamp(clock);
  const name = `operation-${clock.now()}-${randomUUID()}`;
  const path = `${scopePath(scope)}/operations/${name}`;
  const operation = {
    kind: 'compute#operation',
    id: numericId(name, 19),
    name,
    clientOperationId: query.get('requestId') || undefined,
    operationType,
    status: 'DONE',
    progress: 100,
    targetLink: target.selfLink,
    targetId: target.id,
    insertTime: now,
    startTime: now,
    endTime: now,
    selfLink: computeLink(path),
    ...scopeLinks(scope),
  };
  resources.put(KIND, path, operation);
  return operation;
}

/** A change and its operation commit together. One that is sent again with its `requestId` gets the first one's operation. */
export function changeRoute<Template extends string>(
  verb: Route['verb'],
  template: Template,
  change: (at: Record<Variables<Template>, string>, call: RouteCall) => ComputeOperation,
  parameters: string[] = [],
): Route {
  const answer = (at: Record<Variables<Template>, string>, call: RouteCall): ComputeOperation => {
    const id = call.query.get('requestId');
    if (id && !UUID.test(id)) throw invalidField('requestId', id, 'Must be a UUID.');
    const earlier = id ? listOperations(call.store.resources, at as unknown as Scope) : [];
    return (
      earlier.find(({ clientOperationId }) => clientOperationId === id) ??
      call.store.transaction(() => change(at, call))
    );
  };
  return route(verb, template, answer, ['requestId', ...parameters]);
}
