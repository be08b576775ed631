import type { AddonContext } from '../../../clusters/addons/addon.ts';
import { hasGatewayApi } from '../../../gke/kinds/gateway.ts';
import { INGRESS } from '../../../gke/kinds/ingress.ts';
import type { Cluster } from '../../../gke/model.ts';
import { SERVICES } from '../../../kube/resources.ts';
import { Inventory, type Kind } from '../../../traffic/inventory.ts';
import { resourceOf } from './writer.ts';

const INGRESS_KINDS: Kind[] = ['BackendConfig', 'FrontendConfig', 'ManagedCertificate', 'ServiceNetworkEndpointGroup'];
const GATEWAY_KINDS: Kind[] = [
  'Gateway',
  'HTTPRoute',
  'ReferenceGrant',
  'HealthCheckPolicy',
  'GCPBackendPolicy',
  'GCPGatewayPolicy',
];

function kindsIn(cluster: Cluster): Kind[] {
  const custom = [...(INGRESS.isOn(cluster) ? INGRESS_KINDS : []), ...(hasGatewayApi(cluster) ? GATEWAY_KINDS : [])];
  return ['Service', 'Pod', 'Ingress', ...custom];
}

/**
 * Like `context.watch`, for the kinds that the cluster's settings turn on; the others count as empty. Secrets can be
 * large, so they are watched only once there is an Ingress or a Gateway.
 */
export function watchInventory(context: AddonContext, reconcile: (objects: Inventory) => Promise<number>): () => void {
  const listed = new Map<Kind, boolean>();
  const areListed = (kinds: Kind[]): boolean => {
    const added = kinds.filter((kind) => !listed.has(kind));
    const onChange = (): void => {
      for (const kind of added) listed.set(kind, true);
      trigger();
    };
    for (const kind of added) listed.set(kind, false);
    if (added.length > 0) context.watch(added.map(resourceOf), onChange);
    return kinds.every((kind) => listed.get(kind));
  };
  const trigger = context.watch(['declared', SERVICES], () => {
    const kinds = kindsIn(context.declared().cluster.cluster);
    if (!areListed(kinds)) return undefined;
    const has = (kind: Kind): boolean => kinds.includes(kind) && context.objects(resourceOf(kind)).length > 0;
    if (has('Ingress') || has('Gateway')) kinds.push('Secret', 'Namespace');
    if (!areListed(kinds)) return undefined;
    return reconcile(new Inventory((kind) => (kinds.includes(kind) ? context.objects(resourceOf(kind)) : [])));
  });
  return trigger;
}
