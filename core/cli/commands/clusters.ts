import type { Command } from 'commander';
import { sizeText } from '../../gke/wording.ts';
import { API_ONLY_NOTICE } from '../../protocol/engine.ts';
import type { LiveViews } from '../../protocol/live.ts';
import type { ClusterDetail, ClusterSummary, NodeView, OperationView } from '../../protocol/views.ts';
import { withClient, withNamedCluster } from '../client.ts';
import { requireConsent } from '../confirm.ts';
import { follow } from '../follow.ts';
import { withCluster, withDataDir, withOutput, type ClusterOptions, type OutputOption } from '../options.ts';
import { unknownClustersNote } from './prune.ts';
import { print, table } from '../print.ts';
import { situation } from '../situation.ts';
import { describeBalancer } from '../traffic-report.ts';

type Options = ClusterOptions & OutputOption;

function listing(clusters: ClusterSummary[]): string {
  const header = ['NAME', 'PROJECT', 'LOCATION', 'MODE', 'STATUS', 'VERSION', 'NODES', 'MEMORY USED', 'RUNTIME'];
  const rows = clusters.map(
    ({ name, project, location, mode, health, version, nodes, target, memoryUsedBytes, runtime }) => {
      const memory = memoryUsedBytes ? sizeText(memoryUsedBytes) : '-';
      const size = target && target.nodes !== nodes ? `${nodes} -> ${target.nodes}` : nodes;
      return [name, project, location, mode, health, version, size, memory, runtime];
    },
  );
  const notes = clusters.flatMap(({ name, message }) => (message ? `${name}: ${message}` : []));
  for (const { name, nodes, simulatedNodes } of clusters) {
    if (simulatedNodes)
      notes.push(`${name}: ${simulatedNodes} of ${nodes} nodes are simulated. Their pods run nothing.`);
  }
  if (clusters.some(({ runtime }) => runtime === 'api-only')) notes.push(API_ONLY_NOTICE);
  return [table(header, rows), ...notes].join('\n\n');
}

function stateOf({ state, simulated }: NodeView): string {
  if (state === 'simulated') return 'record';
  return simulated ? `${state} (simulated)` : state;
}

function description(
  detail: ClusterDetail & Pick<LiveViews, 'services' | 'traffic'> & { operations: OperationView[] },
): string {
  const { summary, nodes, warnings, services, traffic, operations } = detail;
  const nodeRows = nodes.map((node) => [
    node.name,
    node.pool,
    node.zone,
    node.machineType,
    node.version,
    stateOf(node),
  ]);
  const urls = services.flatMap(({ namespace, name, ports }) =>
    ports.flatMap(({ port, localUrl }) => (localUrl ? [[`${namespace}/${name}`, port, localUrl]] : [])),
  );
  return [
    listing([summary]),
    table(['NODE', 'POOL', 'ZONE', 'MACHINE TYPE', 'VERSION', 'STATE'], nodeRows),
    ...(urls.length > 0 ? [table(['SERVICE', 'PORT', 'LOCAL URL'], urls)] : []),
    ...traffic.map(describeBalancer),
    ...situation(detail, operations),
    ...warnings.map((warning) => `Warning: ${warning}`),
  ].join('\n\n');
}

function list(options: Options): Promise<void> {
  return withClient(options, async (client) => {
    const all = await client.read('/clusters', { measure: 'true' });
    const clusters = all.filter(({ project }) => project === (options.project ?? project));
    print(options, clusters, () => (clusters.length > 0 ? listing(clusters) : 'No clusters.'));
    const { runtime, unknownClusters } = await client.read('/status');
    if (clusters.length === 0 && runtime === 'api-only') console.error(API_ONLY_NOTICE);
    if (unknownClusters.length > 0) console.error(unknownClustersNote(unknownClusters));
  });
}

function describe(name: string, options: Options): Promise<void> {
  return withNamedCluster(name, options, async (client, cluster) => {
    const services = await client.readCluster(cluster, '/services');
    const traffic = await client.readCluster(cluster, '/traffic');
    const { project, location } = cluster;
    const { items: operations } = await client.operations({ project, location, cluster: name, outcome: 'running' });
    print(options, { ...(await client.readCluster(cluster, '')), services, traffic, operations }, description);
  });
}

function power(action: '/stop' | '/start', done: string): (name: string, options: Options) => Promise<void> {
  return (name, options) =>
    withNamedCluster(name, options, async (client, cluster) => {
      const operation = await client.actOnCluster(cluster, action, {});
      const notice = cluster.runtime === 'api-only' ? ` It is ${API_ONLY_NOTICE}` : '';
      await follow(client, operation.name, options, `${done} cluster "${name}".${notice}`);
    });
}

function recover(name: string, options: Options & { yes?: boolean }): Promise<void> {
  return withNamedCluster(name, options, async (client, cluster) => {
    const { conflict } = cluster;
    if (conflict?.recovery) await requireConsent(`${conflict.problem} ${conflict.recovery} Recover it?`, options.yes);
    const operation = await client.actOnCluster(cluster, '/recover', {});
    await follow(client, operation.name, options, `Recovered cluster "${name}".`);
  });
}

export function register(program: Command): void {
  const onCluster = (name: string, summary: string): Command =>
    withOutput(withCluster(program.command(`${name} <cluster>`))).description(summary);
  withOutput(withDataDir(program.command('list')))
    .description('list the clusters')
    .option('--project <project>', 'only this project')
    .action(list);
  onCluster(
    'describe',
    "show a cluster's nodes, and its load balancers with their rules, health and local URLs",
  ).action(describe);
  onCluster('stop', 'stop a cluster to free its memory; its workloads and kubeconfig stay').action(
    power('/stop', 'Stopped'),
  );
  onCluster('start', 'start a stopped cluster').action(power('/start', 'Started'));
  onCluster('recover', 'go on with a cluster whose records and engine disagree')
    .option('-y, --yes', 'do not ask')
    .action(recover);
}
