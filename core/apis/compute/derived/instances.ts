import type { V1Node } from '@kubernetes/client-node';
import { isAutopilot } from '../../../gke/cluster-features.ts';
import { describeNode, instanceGroupName } from '../../../gke/node-identity.ts';
import { internalIpOf } from '../../../gke/objects.ts';
import { NODES } from '../../../kube/resources.ts';
import type { ClusterRecord, NodePhase, NodeRecord } from '../../../store/records.ts';
import { waitAtMost } from '../../../timing/waiting.ts';
import type { ApiContext } from '../../api.ts';
import { computeLink } from '../../shared/identity.ts';
import type { ComputeResource } from '../vpc.ts';

export type Instance = ComputeResource & {
  status: string;
  metadata: { items: { key: string; value: string }[] };
} & Record<string, unknown>;

const ADDRESS_WAIT_MS = 5000;

const STATUS: Partial<Record<NodePhase, string>> = {
  starting: 'PROVISIONING',
  leaving: 'STOPPING',
  killed: 'TERMINATED',
  preempted: 'TERMINATED',
  broken: 'REPAIRING',
};

function instanceOf(
  { id, key, cluster, state }: ClusterRecord,
  record: NodeRecord,
  node: V1Node | undefined,
): Instance {
  const { name, zone, pool, phase, madeFrom } = record;
  const { machineType, annotations } = describeNode({ key, cluster, pool: madeFrom, zone, name });
  const { config = {} } = madeFrom;
  const zonePath = `projects/${key.project}/zones/${zone}`;
  const group = instanceGroupName({ clusterId: id, key, autopilot: false, pool, zone });
  const { network = '', subnetwork = '' } = cluster.networkConfig ?? {};
  const networkIP = node && internalIpOf(node);
  const metadata = {
    'cluster-name': key.name,
    'cluster-location': key.location,
    'created-by': `${zonePath}/instanceGroupManagers/${group}`,
  };
  return {
    kind: 'compute#instance',
    id: annotations['container.googleapis.com/instance_id'] ?? '',
    name,
    selfLink: computeLink(`${zonePath}/instances/${name}`),
    creationTimestamp: node?.metadata?.creationTimestamp?.toString() ?? record.since,
    zone: computeLink(zonePath),
    machineType: computeLink(`${zonePath}/machineTypes/${machineType}`),
    status: state.stopped || state.downZones.includes(zone) ? 'TERMINATED' : (STATUS[phase] ?? 'RUNNING'),
    tags: { items: [`gke-${key.name}-${(cluster.id ?? id).slice(0, 8)}-node`, ...(config.tags ?? [])] },
    labels: {
      ...cluster.resourceLabels,
      ...config.resourceLabels,
      'goog-gke-node': '',
      'goog-k8s-cluster-location': key.location,
      'goog-k8s-cluster-name': key.name,
      'goog-k8s-node-pool-name': pool,
    },
    metadata: { items: Object.entries(metadata).map(([name, value]) => ({ key: name, value })) },
    networkInterfaces: [
      { name: 'nic0', network: computeLink(network), subnetwork: computeLink(subnetwork), networkIP },
    ],
    scheduling: {
      preemptible: Boolean(config.spot || config.preemptible),
      provisioningModel: config.spot ? 'SPOT' : 'STANDARD',
    },
  };
}

/** Addresses come from the Nodes, whose watch may start only now. A cluster that does not answer gives none. */
export async function awaitAddresses({ store, live, clock }: ApiContext, project: string): Promise<void> {
  const synced = store.clusters.list(project).flatMap(({ id }) => live.get(id)?.caches.synced([NODES]) ?? []);
  await waitAtMost(Promise.all(synced), ADDRESS_WAIT_MS, clock);
}

/** One for each node. As on GKE, Autopilot's are not shown. */
export function listInstances({ store, live }: ApiContext, project: string): Instance[] {
  return store.clusters
    .list(project)
    .filter(({ cluster }) => !isAutopilot(cluster))
    .flatMap((cluster) => {
      const nodes = new Map(
        live
          .get(cluster.id)
          ?.caches.objects(NODES)
          .map((node) => [node.metadata?.name, node]),
      );
      const pools = new Map(store.pools.list(cluster.id).map(({ name, pool }) => [name, pool.config]));
      return store.nodes.list(cluster.id).map((record) => {
        // These change in place, without a new node.
        const { tags, resourceLabels } = pools.get(record.pool) ?? {};
        const madeFrom = { ...record.madeFrom, config: { ...record.madeFrom.config, tags, resourceLabels } };
        return instanceOf(cluster, { ...record, madeFrom }, nodes.get(record.name));
      });
    });
}
