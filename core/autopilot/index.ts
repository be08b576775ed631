import type { KubernetesObject } from '@kubernetes/client-node';
import { AUTH_READER } from '../gke/managed.ts';
import { mutate, type MutateOptions, type Mutation } from './mutate.ts';
import type { PolicyOptions } from './rules/rule.ts';
import { namespaceOf } from './scope.ts';
import { authorize, type Finding, validate, type Violations, violationsOf } from './validate.ts';
import { groupKind, valueAt } from './workload.ts';

export { isManagedNamespace } from './namespaces.ts';
export { RULES } from './rules/index.ts';
export type { Rule } from './rules/rule.ts';
export type { Finding, Violations };

export type ReviewOptions = PolicyOptions & MutateOptions;

/** What Autopilot does with one object. */
export interface Review extends Mutation {
  allowed: boolean;
  /** Empty for a cluster-scoped object. */
  namespace: string;
  violations: Violations;
  /** The same violations, each with its rule and its field. */
  findings: Finding[];
}

const RBAC = 'rbac.authorization.k8s.io';

function bindsAuthReader(object: KubernetesObject): boolean {
  const [kind, name] = ['kind', 'name'].map((field) => valueAt(object, ['roleRef', field]));
  return groupKind(object) === `RoleBinding.${RBAC}` && kind === 'Role' && name === AUTH_READER.role;
}

function refusedAccess(object: KubernetesObject, namespace: string, updating: boolean): Finding | undefined {
  // GKE's own namespaces exist already, so applying one of them patches it.
  if (groupKind(object) === 'Namespace') return authorize({ verb: 'patch', namespace: object.metadata?.name });
  const access = { verb: updating ? 'update' : 'create', namespace };
  if (!bindsAuthReader(object)) return authorize(access);
  return authorize({ ...access, group: RBAC, resource: 'rolebindings', name: object.metadata?.name });
}

/**
 * Takes a user's object the way an Autopilot cluster does: the authorizer, then mutation, then validation.
 * The object must have the right shape, as those from `readManifests` or from an API server do.
 */
export function review(submitted: KubernetesObject, options: ReviewOptions = {}): Review {
  const namespace = namespaceOf(submitted, options.namespace);
  const refusal = refusedAccess(submitted, namespace, options.old !== undefined);
  const { object, warnings } = refusal ? { object: submitted, warnings: [] } : mutate(submitted, options);
  const findings = refusal ? [refusal] : validate(object, options);
  return { allowed: findings.length === 0, namespace, violations: violationsOf(findings), findings, warnings, object };
}
