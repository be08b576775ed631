// What the window shows of IAM: who a pod is, the service accounts, and the calls that were denied.
import type { V1Node, V1Pod, V1ServiceAccount } from '@kubernetes/client-node';
import { listDenials } from '../../apis/iam/denials.ts';
import { weigh } from '../../apis/iam/judge.ts';
import { getPolicy } from '../../apis/iam/policies.ts';
import { findServiceAccount, listServiceAccounts } from '../../apis/iam/service-accounts.ts';
import { knownProjects } from '../../apis/shared/projects.ts';
import type { ManagerContext } from '../../clusters/context.ts';
import { asRefusal, GkeError } from '../../gke/errors.ts';
import { memberOf, poolMemberOf } from '../../identity/members.ts';
import { podIdentity } from '../../identity/pods.ts';
import type { KubernetesApi } from '../../kube/api.ts';
import { podPath } from '../../kube/objects.ts';
import { NODES, objectPath, SERVICE_ACCOUNTS } from '../../kube/resources.ts';
import type { AccountView, DenialView, PodIdentityView, Workload } from '../../protocol/iam.ts';
import { GOOGLE_APIS_ANNOTATION } from '../../protocol/metadata.ts';
import type { ClusterRecord } from '../../store/records.ts';

const WORKLOAD_USER = 'roles/iam.workloadIdentityUser';

export function denialViews(context: ManagerContext): DenialView[] {
  return listDenials(context.store).map((denial) => {
    const { caller, member, role, on, cause } = denial;
    const impersonates =
      caller.kind === 'workload' && on.kind === 'serviceAccount' && denial.permission.endsWith('Token');
    const wanted = impersonates ? { member: poolMemberOf(caller), role: WORKLOAD_USER } : role && { member, role };
    // No role helps past a scope, and the only one that helps a call without a token would help everyone.
    const grant = wanted && cause === 'permission' && caller.kind !== 'anonymous' ? { ...wanted, on } : undefined;
    return { ...denial, grant, granted: !weigh(context, caller, denial) };
  });
}

export function accountViews({ store }: ManagerContext): AccountView[] {
  return knownProjects(store).flatMap((project) => {
    const { bindings = [] } = getPolicy(store, `projects/${project}`);
    return listServiceAccounts(store, project).map(({ name, email, displayName, disabled }) => ({
      project,
      email,
      displayName,
      disabled,
      roles: [
        ...new Set(
          bindings.filter(({ members }) => members?.includes(`serviceAccount:${email}`)).map(({ role }) => role),
        ),
      ],
      users: (getPolicy(store, name).bindings ?? []).flatMap(({ role, members = [] }) =>
        role === WORKLOAD_USER ? members : [],
      ),
    }));
  });
}

function impersonation(
  context: ManagerContext,
  workload: Workload,
  email: string,
): Pick<PodIdentityView, 'problem' | 'grant'> {
  const account = findServiceAccount(context.store, email);
  if (!account || account.disabled) {
    return { problem: `The pod gets no token, because ${email} ${account ? 'is disabled' : 'does not exist'}.` };
  }
  const on = { kind: 'serviceAccount', id: email, project: account.projectId } as const;
  const resource = `projects/-/serviceAccounts/${account.uniqueId}`;
  if (!weigh(context, workload, { permission: 'iam.serviceAccounts.getAccessToken', on, resource })) return {};
  return {
    problem: `The pod gets no token, because ${email} does not let its Kubernetes service account act as it.`,
    grant: { member: poolMemberOf(workload), role: WORKLOAD_USER, on },
  };
}

export async function podIdentityView(
  context: ManagerContext,
  { id, key }: ClusterRecord,
  kube: KubernetesApi,
  { namespace = 'default', pod: name = '' }: Record<string, string | undefined>,
): Promise<PodIdentityView> {
  const access = context.store.clusters.credentials(id)?.podAccess;
  if (!access)
    throw new GkeError('badRequest', 'This cluster was made before pods had a Google identity. Make a new one.');
  const read = <T>(path: string): Promise<T> => kube.get<T>(path).catch(asRefusal);
  const pod = await read<V1Pod>(podPath({ metadata: { namespace, name } }));
  const { nodeName, serviceAccountName = 'default', hostNetwork } = pod.spec ?? {};
  if (!nodeName) throw new GkeError('badRequest', "A pod's identity depends on its node, and this one has none yet.");
  const [node, account] = await Promise.all([
    read<V1Node>(`${NODES.path}/${nodeName}`),
    read<V1ServiceAccount>(objectPath(SERVICE_ACCOUNTS, { metadata: { namespace, name: serviceAccountName } })),
  ]);
  const identity = podIdentity(key, pod, node, [account]);
  if (!identity) throw new GkeError('badRequest', "The pod's node is still starting.");
  const { principal, actsAs } = identity;
  const emulated = access.google && pod.metadata?.annotations?.[GOOGLE_APIS_ANNOTATION] !== 'real';
  const view = {
    kubernetesAccount: serviceAccountName,
    member: memberOf(principal),
    apis: emulated ? 'emulated' : 'real',
  } as const;
  if (principal.kind === 'account')
    return { ...view, source: hostNetwork ? 'host-network' : 'pool', scopes: principal.scopes };
  if (!actsAs) return { ...view, source: 'direct' };
  return {
    ...view,
    source: 'annotation',
    member: `serviceAccount:${actsAs}`,
    ...impersonation(context, principal, actsAs),
  };
}
