import type { Command } from 'commander';
import { messageOf } from '../../gke/errors.ts';
import { clusterPath } from '../../gke/names.ts';
import type { ClusterSummary } from '../../protocol/views.ts';
import { withClient, type Client } from '../client.ts';
import { confirmDeletion } from '../confirm.ts';
import { awaitEnd, follow } from '../follow.ts';
import { withCluster, withOutput, type ClusterOptions, type OutputOption } from '../options.ts';
import { print } from '../print.ts';

interface Options extends ClusterOptions, OutputOption {
  all?: boolean;
  ignoreNotFound?: boolean;
  yes?: boolean;
  forget?: boolean;
}

async function confirm(clusters: ClusterSummary[], { yes }: Options): Promise<void> {
  if (clusters.length === 0) return;
  const names = clusters.map(({ name }) => `"${name}"`).join(', ');
  const subject = clusters.length === 1 ? `cluster ${names} with its` : `the clusters ${names} with their`;
  await confirmDeletion(`Delete ${subject} workloads? Persistent disks stay, as on GKE.`, yes);
}

async function forget(client: Client, cluster: ClusterSummary, options: Options): Promise<void> {
  const rest = cluster.conflict?.recovery
    ? 'Its containers stay.'
    : 'If its engine returns, "drydock prune" removes its containers.';
  const forgotten = await client.actOnCluster(cluster, '/forget', {});
  print(options, forgotten, () => `Forgot cluster "${cluster.name}". ${rest}`);
  if (forgotten.notice) console.error(forgotten.notice);
}

/** Resolves to the operation's name. */
async function beginDeletion(client: Client, cluster: ClusterSummary): Promise<string> {
  if (cluster.health === 'unreachable' && !cluster.conflict) {
    throw new Error(`${cluster.message} If the engine is gone for good, add --forget.`);
  }
  return (await client.gke('DELETE', clusterPath(cluster))).name ?? '';
}

async function deleteOne(client: Client, name: string, options: Options): Promise<void> {
  const cluster = await (options.ignoreNotFound ? client.anyCluster(name, options) : client.findCluster(name, options));
  if (!cluster) return;
  await confirm([cluster], options);
  if (options.forget) return forget(client, cluster, options);
  await follow(client, await beginDeletion(client, cluster), options, `Deleted cluster "${name}".`);
}

/** One that cannot be deleted holds up no other. */
async function deleteAll(client: Client, options: Options): Promise<void> {
  const clusters = await client.clustersIn(options);
  await confirm(clusters, options);
  const failures: string[] = [];
  const deletions = clusters.map(async (cluster) => {
    try {
      const operation = await awaitEnd(client, await beginDeletion(client, cluster));
      if (operation.notice) console.error(operation.notice);
      if (operation.error) throw new Error(operation.error);
      return [{ name: cluster.name, operation }];
    } catch (error) {
      failures.push(`Cluster "${cluster.name}" was not deleted: ${messageOf(error)}`);
      return [];
    }
  });
  const deleted = (await Promise.all(deletions)).flat();
  const lines = deleted.map(({ name }) => `Deleted cluster "${name}".`);
  print(
    options,
    deleted.map(({ operation }) => operation),
    () => lines.join('\n') || 'No cluster was deleted.',
  );
  if (failures.length > 0) throw new Error(failures.join('\n'));
}

function remove(name: string | undefined, options: Options): Promise<void> {
  if (Boolean(name) === Boolean(options.all)) throw new Error('Name one cluster, or give --all.');
  if (options.all && options.forget) throw new Error('--forget takes one cluster at a time.');
  return withClient(options, (client) => (name ? deleteOne(client, name, options) : deleteAll(client, options)));
}

export function register(program: Command): void {
  withOutput(withCluster(program.command('delete [cluster]')))
    .description('delete a cluster')
    .option('--all', 'every cluster, or those of --project and --location')
    .option('--ignore-not-found', 'succeed if there is no such cluster')
    .option('-y, --yes', 'do not ask on a terminal')
    .option('--forget', 'drop only the records of a cluster whose engine is gone for good')
    .action(remove);
}
