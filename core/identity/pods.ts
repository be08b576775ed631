// Which Google identity GKE gives a pod.
import type { V1Node, V1Pod, V1ServiceAccount } from '@kubernetes/client-node';
import { NODE_ACCOUNT_ANNOTATION, type NodeAccount } from '../gke/node-account.ts';
import { clusterName, type ClusterKey } from '../gke/names.ts';
import type { Account, TokenHolder, Workload } from '../protocol/iam.ts';

const ACCOUNT_ANNOTATION = 'iam.gke.io/gcp-service-account';
const SERVER_LABEL = 'iam.gke.io/gke-metadata-server-enabled';

/** `actsAs` is the Google service account that the workload's annotation names, whether or not it may. */
export type PodIdentity = { principal: Workload; actsAs?: string } | { principal: Account; actsAs?: undefined };

export function holderOf(key: ClusterKey, { metadata }: V1Pod): TokenHolder {
  return { cluster: clusterName(key), namespace: metadata?.namespace ?? '', pod: metadata?.name ?? '' };
}

function usesNodeAccount(pod: V1Pod, node: V1Node): boolean {
  return pod.spec?.hostNetwork === true || node.metadata?.labels?.[SERVER_LABEL] !== 'true';
}

export function accountOfPod({ metadata, spec }: V1Pod, all: V1ServiceAccount[]): V1ServiceAccount | undefined {
  return all.find(
    (each) => each.metadata?.name === spec?.serviceAccountName && each.metadata?.namespace === metadata?.namespace,
  );
}

/** Undefined for the moment between a node's registration and its annotation. */
export function nodeIdentity(node: V1Node, holder?: TokenHolder): PodIdentity | undefined {
  const text = node.metadata?.annotations?.[NODE_ACCOUNT_ANNOTATION];
  if (!text) return undefined;
  const { email, scopes } = JSON.parse(text) as NodeAccount;
  return { principal: { kind: 'account', email, scopes, holder, ofNode: true } };
}

export function workloadIdentity(key: ClusterKey, { metadata }: V1ServiceAccount, holder: TokenHolder): PodIdentity {
  const { namespace = '', name = '', uid = '', annotations } = metadata ?? {};
  return {
    principal: { kind: 'workload', project: key.project, cluster: clusterName(key), namespace, name, uid, holder },
    actsAs: annotations?.[ACCOUNT_ANNOTATION] || undefined,
  };
}

/** Undefined while a part of the answer is not there. */
export function podIdentity(
  key: ClusterKey,
  pod: V1Pod,
  node: V1Node,
  accounts: V1ServiceAccount[],
): PodIdentity | undefined {
  if (usesNodeAccount(pod, node)) return nodeIdentity(node, holderOf(key, pod));
  const account = accountOfPod(pod, accounts);
  return account && workloadIdentity(key, account, holderOf(key, pod));
}
