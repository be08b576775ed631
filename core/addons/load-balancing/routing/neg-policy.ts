import { hasDataplaneV2, isAutopilot } from '../../../gke/cluster-features.ts';
import { INGRESS } from '../../../gke/kinds/ingress.ts';
import type { Cluster } from '../../../gke/model.ts';
import { cel, mutatingPolicy } from '../../../kube/admission.ts';
import type { ManagedObject } from '../../../kube/managed-objects.ts';
import { NEG, NEG_FOR_INGRESS } from '../../../traffic/neg-names.ts';

function hasDefaultNegs(cluster: Cluster): boolean {
  const hasCalico = cluster.networkPolicy?.enabled === true && !hasDataplaneV2(cluster) && !isAutopilot(cluster);
  return INGRESS.isOn(cluster) && cluster.ipAllocationPolicy?.useIpAliases === true && !hasCalico;
}

/** Annotates each new ClusterIP Service, as GKE's webhook does. It is always there, since a setting can turn it off again. */
export function negPolicy(cluster: Cluster): ManagedObject[] {
  const patch = (path: string, value: unknown): string =>
    `[JSONPatch{op: "add", path: ${cel(path)}, value: ${cel(value)}}]`;
  const beside = patch(`/metadata/annotations/${NEG.replace('/', '~1')}`, NEG_FOR_INGRESS);
  const alone = patch('/metadata/annotations', { [NEG]: NEG_FOR_INGRESS });
  return mutatingPolicy({
    name: 'neg-annotation',
    resource: 'services',
    operations: ['CREATE'],
    conditions: {
      'is-on': cel(hasDefaultNegs(cluster)),
      'is-cluster-ip': 'object.spec.?type.orValue("ClusterIP") == "ClusterIP"',
      'lacks-annotation': `!has(object.metadata.annotations) || !(${cel(NEG)} in object.metadata.annotations)`,
    },
    patches: [`has(object.metadata.annotations) ? ${beside} : ${alone}`],
  });
}
