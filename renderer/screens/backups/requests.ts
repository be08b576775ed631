import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { lastSegment, regionOf, type ClusterKey } from '../../../core/gke/names.ts';
import {
  parentOf,
  type Restore,
  type Backup,
  type BackupPlan,
  type BackupsView,
  type RestoreConfig,
} from '../../../core/protocol/backups.ts';
import { api, clusterName, locationName } from '../../api/client.ts';
import { queryClient } from '../../api/queries.ts';

const REFRESH_MS = 1000;

/** No event announces these, so they are read again while they are on screen. */
export function useBackups(): UseQueryResult<BackupsView> {
  return useQuery({
    queryKey: ['/backups'],
    queryFn: () => api.read('/backups'),
    refetchInterval: REFRESH_MS,
    gcTime: 0,
  });
}

/** Waits for a change, and then for the screen to show it. */
async function change(method: 'POST' | 'DELETE', path: string, body?: object): Promise<void> {
  try {
    await api.request(method, `/v1/${path}`, body);
  } finally {
    await queryClient.invalidateQueries({ queryKey: ['/backups'] });
  }
}

/** As in `manual-2026-03-01-093000-250`. */
function timedId(word: string): string {
  return `${word}-${new Date().toISOString().slice(0, -1).replaceAll(':', '').replace(/[T.]/g, '-')}`;
}

function regionName({ project, location }: ClusterKey): string {
  return locationName({ project, location: regionOf(location) });
}

export function createPlan(id: string, cluster: ClusterKey, plan: Partial<BackupPlan>): Promise<void> {
  const path = `${regionName(cluster)}/backupPlans?backupPlanId=${encodeURIComponent(id)}`;
  return change('POST', path, { ...plan, cluster: clusterName(cluster) });
}

export function backUp(plan: BackupPlan): Promise<void> {
  return change('POST', `${plan.name}/backups?backupId=${timedId('manual')}`, {});
}

/** A backup plan has no `force`. */
export function remove({ name }: { name: string }, force: boolean): Promise<void> {
  return change('DELETE', force ? `${name}?force=true` : name);
}

/** A restore needs a restore plan, so each gets one of its own name, which goes again if the restore is refused. */
export async function restore(backup: Backup, target: ClusterKey, restoreConfig: RestoreConfig): Promise<void> {
  const [plans, id] = [`${regionName(target)}/restorePlans`, timedId('restore')];
  const plan = { backupPlan: parentOf(backup.name), cluster: clusterName(target), restoreConfig };
  await change('POST', `${plans}?restorePlanId=${id}`, plan);
  await change('POST', `${plans}/${id}/restores?restoreId=${id}`, { backup: backup.name }).catch(
    async (error: unknown) => {
      await remove({ name: `${plans}/${id}` }, false);
      throw error;
    },
  );
}

/** With its plan, if that was made for it alone. */
export async function removeRestore({ name }: Restore): Promise<void> {
  await remove({ name }, true);
  const id = lastSegment(name);
  if (/^restore-\d{4}-/.test(id) && lastSegment(parentOf(name)) === id) await remove({ name: parentOf(name) }, false);
}
