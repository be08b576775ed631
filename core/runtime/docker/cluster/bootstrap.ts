import type { V1ClusterRole, V1ClusterRoleBinding } from '@kubernetes/client-node';
import { ignoreStatus, type KubernetesApi } from '../../../kube/api.ts';
import { following } from '../../../kube/followed.ts';
import { ensureObject, ignoreUsersAdmission, type ManagedObject } from '../../../kube/managed-objects.ts';
import { poll } from '../../../timing/waiting.ts';
import type { ClusterSpec } from '../../runtime.ts';
import { CLUSTER_USER } from '../../../protocol/access.ts';
import { AGENT_USER } from '../../../protocol/agent.ts';

const RBAC = 'rbac.authorization.k8s.io';
const AGENT_ROLE = 'drydock:agent';
/** These keep a starting API server unready for two seconds, in which it has little to do. Our objects need neither. */
const LATE_CHECKS = [
  'poststarthook/rbac/bootstrap-roles',
  'poststarthook/scheduling/bootstrap-system-priority-classes',
];
/** The API server makes this after `kube-system` and `kube-public`. */
const DEFAULT_NAMESPACE = '/api/v1/namespaces/default';

function binding(name: string, role: string, user: string): V1ClusterRoleBinding {
  return {
    apiVersion: `${RBAC}/v1`,
    kind: 'ClusterRoleBinding',
    metadata: { name },
    roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name: role },
    subjects: [{ apiGroup: RBAC, kind: 'User', name: user }],
  };
}

function accessObjects({ agent }: ClusterSpec): (V1ClusterRole | V1ClusterRoleBinding)[] {
  return [
    binding('drydock:developer', 'cluster-admin', CLUSTER_USER),
    { apiVersion: `${RBAC}/v1`, kind: 'ClusterRole', metadata: { name: AGENT_ROLE }, rules: agent.rights },
    binding(AGENT_ROLE, AGENT_ROLE, AGENT_USER),
  ];
}

/** Gives a starting control plane its users and its add-ons' objects, and waits until it takes pods. */
export async function bootstrap(api: KubernetesApi, cluster: ClusterSpec, signal: AbortSignal): Promise<void> {
  const ensureInOrder = async (objects: ManagedObject[]): Promise<void> => {
    for (const object of objects) {
      const ensured = ensureObject(api, object);
      await (object.mode === 'EnsureExists' ? ensured.catch(ignoreUsersAdmission) : ensured);
    }
  };
  await poll(() => api.isReady(LATE_CHECKS), signal);
  await poll(() => api.get(DEFAULT_NAMESPACE).catch(ignoreStatus(404)), signal);
  await Promise.all([
    ...accessObjects(cluster).map((object) => ensureObject(api, { object, mode: 'Reconcile' })),
    ...cluster.objects.map(ensureInOrder),
    cluster.install?.(api, signal),
    ...(cluster.leftovers ?? []).map((path) => api.delete(path).catch(ignoreStatus(404))),
  ]);
  // The controller manager makes this account, so by then its controllers run.
  await following(api, `${DEFAULT_NAMESPACE}/serviceaccounts`, 'default', (until) => until(() => true, signal));
  await poll(() => api.isReady(), signal);
}
