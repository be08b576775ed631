import type { ClusterSummary } from '../../core/protocol/views.ts';
import { api, clusterName } from '../api/client.ts';
import { clusterQueryKey, queryClient } from '../api/queries.ts';
import { useAction, type Action } from '../api/use-action.ts';
import { notifyNotice } from '../lib/notify.ts';
import { confirm } from './confirm.tsx';

/** Several controls offer each of these for one cluster, so they share their state. */
function useClusterAction(cluster: ClusterSummary, verb: string, perform: () => Promise<unknown>): Action {
  // The control stays pending until the screen has caught up, or a second press would send the request again.
  async function performAndShow(): Promise<void> {
    await perform();
    await queryClient.invalidateQueries({ queryKey: clusterQueryKey(cluster, ''), exact: true });
  }
  return useAction(performAndShow, { failure: `Could not ${verb} ${cluster.name}`, key: `${verb} ${cluster.id}` });
}

export function usePower(cluster: ClusterSummary, verb: 'start' | 'stop'): Action {
  return useClusterAction(cluster, verb, () => api.actOnCluster(cluster, `/${verb}`, {}));
}

export function useAskToDelete(cluster: ClusterSummary): () => void {
  const remove = useClusterAction(cluster, 'delete', () => api.gke('DELETE', clusterName(cluster)));
  return () =>
    confirm({
      title: `Delete ${cluster.name}?`,
      message: `This removes the cluster in ${cluster.project}, ${cluster.location}, with its nodes, workloads, Filestore volumes and kubeconfig entries. It cannot be undone. As on GKE, its persistent disks stay, under Disks on the Cloud screen.`,
      action: 'Delete cluster',
      danger: true,
      onConfirm: () => remove.run(),
    });
}

/** A deletion needs the engine, so this is the way out when that is gone for good. */
export function useAskToForget(cluster: ClusterSummary): () => void {
  const forget = useClusterAction(cluster, 'forget', () =>
    api.actOnCluster(cluster, '/forget', {}).then(({ notice }) => notifyNotice(notice, cluster.name)),
  );
  return () =>
    confirm({
      title: `Forget ${cluster.name}?`,
      message: cluster.conflict?.recovery
        ? 'Drydock drops the cluster’s records from this data folder, with its kubeconfig entries. Its containers and volumes stay.'
        : 'Do this only if its engine is gone for good. Drydock drops the cluster’s records and kubeconfig entries, which cannot be undone. Should the engine return, remove the containers under Settings, Doctor, Leftovers.',
      action: 'Forget cluster',
      danger: true,
      onConfirm: () => forget.run(),
    });
}

export function useAskToRecover(cluster: ClusterSummary): () => void {
  const recover = useClusterAction(cluster, 'recover', () => api.actOnCluster(cluster, '/recover', {}));
  return () =>
    confirm({
      title: `Recover ${cluster.name}?`,
      message: cluster.conflict?.recovery,
      action: 'Recover cluster',
      danger: true,
      onConfirm: () => recover.run(),
    });
}
