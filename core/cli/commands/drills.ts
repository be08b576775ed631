import type { Command } from 'commander';
import { plural } from '../../gke/wording.ts';
import { API_ONLY_NOTICE } from '../../protocol/engine.ts';
import { withNamedCluster } from '../client.ts';
import { awaitOwnOperations } from '../follow.ts';
import { withCluster, withOutput, type ClusterOptions, type OutputOption } from '../options.ts';
import { print } from '../print.ts';
import { outageLines } from '../situation.ts';

const DRILLS = [
  ['node', 'kill', 'Killed', 'pull the plug on a node; auto-repair replaces it if its pool has that on'],
  ['node', 'preempt', 'Preempted', 'take a Spot node away, as Compute Engine would'],
  ['node', 'restore', 'Brought back', 'bring a killed or preempted node back now'],
  ['zone', 'down', 'Took down', "stop the cluster's nodes in a zone"],
  ['zone', 'up', 'Brought back', 'bring a zone back'],
] as const;

export function register(program: Command): void {
  const groups = {
    node: program.command('node').description('rehearse the failure of a node'),
    zone: program.command('zone').description('rehearse the outage of a zone'),
  };
  for (const [noun, verb, done, summary] of DRILLS) {
    withOutput(withCluster(groups[noun].command(`${verb} <cluster> <${noun}>`)))
      .description(summary)
      .action((name: string, target: string, options: ClusterOptions & OutputOption) =>
        withNamedCluster(name, options, async (client, cluster) => {
          const detail = await (noun === 'node'
            ? client.actOnCluster(cluster, `/${verb}-node`, { node: target })
            : client.actOnCluster(cluster, `/zone-${verb}`, { zone: target }));
          // An emulator that ends with this command must first finish what the command began.
          if (client.host.owned) await awaitOwnOperations(client);
          const notice = cluster.runtime === 'api-only' ? ` The cluster is ${API_ONLY_NOTICE}` : '';
          print(options, detail, () => [`${done} ${noun} ${target}.${notice}`, ...outageLines(detail)].join('\n'));
        }),
      );
  }
  withOutput(withCluster(program.command('evict <cluster>')))
    .description('evict the pods of nodes that are down now, and not when their toleration runs out')
    .action((name: string, options: ClusterOptions & OutputOption) =>
      withNamedCluster(name, options, async (client, cluster) => {
        const reply = await client.actOnCluster(cluster, '/evict-pods', {});
        print(options, reply, ({ evicted }) => `Evicted ${plural(evicted, 'pod')}.`);
      }),
    );
}
