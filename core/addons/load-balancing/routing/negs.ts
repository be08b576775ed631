// What GKE's NEG controller writes about the Services that have network endpoint groups.
import type { V1Service } from '@kubernetes/client-node';
import type { AddonContext } from '../../../clusters/addons/addon.ts';
import { poolZones } from '../../../gke/cluster-features.ts';
import { INGRESS } from '../../../gke/kinds/ingress.ts';
import { nameOf, namespacedName, namespaceOf } from '../../../gke/objects.ts';
import { ignoreStatus } from '../../../kube/api.ts';
import { collectionPath, objectPath } from '../../../kube/resources.ts';
import { timestamp } from '../../../timing/clock.ts';
import { reconcileEach } from '../../../timing/each.ts';
import { KINDS, type Inventory } from '../../../traffic/inventory.ts';
import type { ApplicationBalancer } from '../../../traffic/model.ts';
import { NEG_STATUS } from '../../../traffic/neg-names.ts';
import { negsOf } from '../../../traffic/neg.ts';
import type { Review } from '../../../traffic/review.ts';
import { resourceOf, type Writer } from './writer.ts';

const KIND = 'ServiceNetworkEndpointGroup';
const MANAGED_BY = 'networking.gke.io/managed-by';
const CONTROLLER = 'neg-controller';

function groupObject(context: AddonContext, service: V1Service, port: string, name: string, zones: string[]): object {
  const { project } = context.declared().cluster.key;
  const lastTransitionTime = timestamp(context.clock);
  const condition = (type: string, reason: string): object => ({
    type,
    status: 'True',
    reason,
    message: '',
    lastTransitionTime,
  });
  return {
    apiVersion: KINDS[KIND].apiVersion,
    kind: KIND,
    metadata: {
      name,
      labels: {
        [MANAGED_BY]: CONTROLLER,
        'networking.gke.io/service-name': nameOf(service),
        'networking.gke.io/service-port': port,
      },
      ownerReferences: [
        { apiVersion: 'v1', kind: 'Service', name: nameOf(service), uid: service.metadata?.uid, controller: true },
      ],
    },
    spec: {},
    status: {
      conditions: [condition('Initialized', 'NegInitializationSuccessful'), condition('Synced', 'NegSyncSuccessful')],
      networkEndpointGroups: zones.map((zone) => ({
        networkEndpointType: 'GCE_VM_IP_PORT',
        selfLink: `https://www.googleapis.com/compute/beta/projects/${project}/zones/${zone}/networkEndpointGroups/${name}`,
      })),
    },
  };
}

export async function syncNegs(
  context: AddonContext,
  writer: Writer,
  objects: Inventory,
  review: Review,
  running: ApplicationBalancer[],
): Promise<void> {
  const {
    cluster: { cluster },
    pools,
  } = context.declared();
  const zones = [
    ...new Set([...(cluster.locations ?? []), ...pools.flatMap(({ pool }) => poolZones(cluster, pool))]),
  ].sort();
  const users = [
    ...running,
    ...review.ingresses.values(),
    ...[...review.gateways.values()].flatMap(({ routes }) => routes),
  ];
  const used = Map.groupBy(
    users.flatMap(({ backends }) => backends.filter(({ neg }) => neg)),
    ({ target }) => `${target.namespace}/${target.service}`,
  );
  const wanted = new Set<string>();
  const syncService = async (service: V1Service): Promise<void> => {
    const ports = used.get(namespacedName(service))?.map(({ target }) => target.port) ?? [];
    const negs = INGRESS.isOn(cluster) ? negsOf(context.clusterId, service, ports) : {};
    const groups = Object.entries(negs);
    for (const [, name] of groups) wanted.add(`${namespaceOf(service)}/${name}`);
    const status = groups.length > 0 ? JSON.stringify({ network_endpoint_groups: negs, zones }) : undefined;
    await writer.annotate('Service', service, { [NEG_STATUS]: status });
    for (const [port, name] of groups) {
      if (objects.get(KIND, namespaceOf(service), name)) continue;
      // 403: its namespace is going. 422: the Service gave it a name that no object can have.
      await context.kube
        .create(
          collectionPath(resourceOf(KIND), namespaceOf(service)),
          groupObject(context, service, port, name, zones),
        )
        .catch(ignoreStatus(403, 404, 409, 422));
    }
  };
  await reconcileEach(objects.all('Service'), syncService);
  const unused = objects
    .all(KIND)
    .filter((group) => group.metadata?.labels?.[MANAGED_BY] === CONTROLLER && !wanted.has(namespacedName(group)));
  await reconcileEach(unused, (group) =>
    context.kube.delete(objectPath(resourceOf(KIND), group)).catch(ignoreStatus(404)),
  );
}
