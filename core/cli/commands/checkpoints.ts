import type { Command } from 'commander';
import { sizeText } from '../../gke/wording.ts';
import { resetWarning } from '../../protocol/checkpoints.ts';
import { withNamedCluster } from '../client.ts';
import { requireConsent } from '../confirm.ts';
import { follow } from '../follow.ts';
import { withCluster, withOutput, type ClusterOptions, type OutputOption } from '../options.ts';
import { print, table } from '../print.ts';
import { localTime } from '../situation.ts';

type Options = ClusterOptions & OutputOption & { yes?: boolean };

function save(name: string, checkpoint: string, options: Options): Promise<void> {
  return withNamedCluster(name, options, async (client, cluster) => {
    const operation = await client.actOnCluster(cluster, '/save-checkpoint', { name: checkpoint });
    const done = `Saved checkpoint "${checkpoint}". Return to it with "drydock reset ${name} ${checkpoint}".`;
    await follow(client, operation.name, options, done);
  });
}

function listOrDelete(name: string, options: Options & { delete?: string }): Promise<void> {
  return withNamedCluster(name, options, async (client, cluster) => {
    if (options.delete !== undefined) {
      const operation = await client.actOnCluster(cluster, '/delete-checkpoint', { name: options.delete });
      return follow(client, operation.name, options, `Deleted checkpoint "${options.delete}".`);
    }
    print(options, await client.readCluster(cluster, '/checkpoints'), (checkpoints) => {
      if (checkpoints.length === 0)
        return `Cluster "${name}" has no checkpoints. Save one with "drydock checkpoint ${name} NAME".`;
      const rows = checkpoints.map((each) => [
        each.name,
        localTime(each.createTime),
        each.nodes,
        each.disks,
        sizeText(each.sizeBytes),
      ]);
      return table(['NAME', 'SAVED', 'NODES', 'DISKS', 'SIZE'], rows);
    });
  });
}

function reset(name: string, checkpoint: string | undefined, options: Options): Promise<void> {
  return withNamedCluster(name, options, async (client, cluster) => {
    const target = checkpoint === undefined ? 'how it was created' : `checkpoint "${checkpoint}"`;
    const known = await client.readCluster(cluster, '/checkpoints');
    // A name that is unknown is refused below, and needs no question first.
    if (checkpoint === undefined || known.some((each) => each.name === checkpoint))
      await requireConsent(`${resetWarning(checkpoint)} Reset cluster "${name}" to ${target}?`, options.yes);
    const operation = await client.actOnCluster(cluster, '/reset', { checkpoint });
    await follow(client, operation.name, options, `Reset cluster "${name}" to ${target}.`);
  });
}

export function register(program: Command): void {
  const command = (usage: string, summary: string): Command =>
    withOutput(withCluster(program.command(usage))).description(summary);
  command('checkpoint <cluster> <name>', "save a cluster's settings, objects and volumes' data").action(save);
  command('checkpoints <cluster>', "list a cluster's checkpoints with their sizes, or delete one")
    .option('--delete <name>', 'delete this checkpoint')
    .action(listOrDelete);
  command('reset <cluster> [checkpoint]', 'return a cluster to a checkpoint, or to how it was created')
    .option('-y, --yes', 'do not ask')
    .action(reset);
}
