import { clusterName, selfLink, type ClusterKey } from './names.ts';

/** What a cluster's service account tokens name as their issuer, and as their audience unless another is asked for. */
export function clusterIssuer(key: ClusterKey): string {
  return selfLink(clusterName(key));
}
