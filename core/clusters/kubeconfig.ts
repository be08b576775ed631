import { join } from 'node:path';
import { GkeError, messageOf } from '../gke/errors.ts';
import { contextName } from '../gke/names.ts';
import type { KubeconfigEntry } from '../kubeconfig/index.ts';
import { CLUSTER_USER, type KeyPair } from '../protocol/access.ts';
import { API_ONLY_NOTICE } from '../protocol/engine.ts';
import type { ClusterRecord } from '../store/records.ts';
import { requireCreated } from './declare/guard.ts';
import type { Dependencies } from './dependencies.ts';
import { isReal, runtimeOf } from './runtimes.ts';

// Loaded when needed, since it brings the YAML parser.
const library = (): Promise<typeof import('../kubeconfig/index.ts')> => import('../kubeconfig/index.ts');

/** Issued at the first export and then kept, so that every export is the same file. */
async function userOf(base: Dependencies, id: string): Promise<KeyPair> {
  const { clusters } = base.store;
  const credentials = clusters.credentials(id);
  if (!credentials) throw new GkeError('notFound', 'The cluster has been deleted.');
  if (credentials.user) return credentials.user;
  const { issueClientCertificate } = await import('../runtime/credentials.ts');
  const user = await issueClientCertificate(credentials, CLUSTER_USER);
  // A rotation or another export may have come between.
  const latest = clusters.credentials(id);
  if (latest?.generation === credentials.generation) clusters.putCredentials(id, { user, ...latest });
  return userOf(base, id);
}

/** Its credential is signed by the cluster's own client CA, so nothing else accepts it. */
async function entryOf(base: Dependencies, record: ClusterRecord): Promise<KubeconfigEntry> {
  const { id, key, state } = record;
  requireCreated(record);
  if (!isReal(base, record) || !state.placement || !state.caCertificate) {
    throw new GkeError('badRequest', `Cluster "${key.name}" has no kubeconfig, as it is ${API_ONLY_NOTICE}`);
  }
  const pair = await userOf(base, id);
  const user = { 'client-certificate-data': btoa(pair.certificate), 'client-key-data': btoa(pair.key) };
  return { key, endpoint: state.placement.endpoint, caPem: state.caCertificate, user };
}

/** With `internal`, for a container on the cluster's network, which cannot reach this machine's loopback. */
export async function kubeconfigOf(base: Dependencies, record: ClusterRecord, internal = false): Promise<string> {
  const entry = await entryOf(base, record);
  const { placement } = record.state;
  const inside = internal && placement && runtimeOf(base, record).internalEndpoint?.(placement);
  return (await library()).renderKubeconfig({ ...entry, endpoint: inside || entry.endpoint });
}

export async function mergeKubeconfigOf(
  base: Dependencies,
  record: ClusterRecord,
  chosen?: string[],
): Promise<{ file: string; context: string }> {
  const entry = await entryOf(base, record);
  const { kubeconfigFiles, mergeKubeconfig } = await library();
  const files = chosen ?? kubeconfigFiles(process.env);
  // Noted first, so that a merge which is killed is tidied up too. Any of the files may come to name the context.
  const earlier = base.store.clusters.get(record.id)?.state.kubeconfigs ?? [];
  const others = earlier.filter(({ file, endpoint }) => !files.includes(file) || endpoint !== entry.endpoint);
  const kubeconfigs = [...others, ...files.map((file) => ({ file, endpoint: entry.endpoint }))];
  base.store.clusters.setState(record.id, { kubeconfigs });
  const file = await mergeKubeconfig(files, entry).catch((error: unknown) => {
    throw new GkeError('badRequest', messageOf(error));
  });
  return { file, context: contextName(record.key) };
}

/**
 * Looks in the files that were merged into, and where gcloud writes: the one that `drydock env` names, and the user's
 * own. A file that cannot be changed is no reason to keep the cluster. Returns what the user should be told.
 */
export async function forgetKubeconfigs(
  { dataDir }: Dependencies,
  { key, state }: ClusterRecord,
): Promise<string | undefined> {
  const { kubeconfigFiles, removeFromKubeconfig } = await library();
  const merged = state.kubeconfigs.map(({ file }) => file);
  const known = [state.placement?.endpoint, state.rotation?.oldEndpoint, ...state.kubeconfigs.map((it) => it.endpoint)];
  const endpoints = known.flatMap((endpoint) => endpoint ?? []);
  const [current, failures]: [string[], string[]] = [[], []];
  for (const file of new Set([...merged, join(dataDir, 'kubeconfig'), ...kubeconfigFiles(process.env)])) {
    try {
      if (await removeFromKubeconfig(file, { key, endpoints, merged: merged.includes(file) })) current.push(file);
    } catch (error) {
      // Any other file may never have had them.
      if (merged.includes(file)) failures.push(`Entries of ${contextName(key)} may be left: ${messageOf(error)}`);
    }
  }
  const stranded =
    `"${key.name}" was the current context in ${current.join(' and ')}. ` +
    'kubectl now fails until you choose another with "kubectl config use-context".';
  return [...(current.length > 0 ? [stranded] : []), ...failures].join('\n') || undefined;
}
