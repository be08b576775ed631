// Tells users' objects from those that Kubernetes and GKE keep in every cluster, which no backup carries to another.
import type { KubernetesObject } from '@kubernetes/client-node';
import { roleOf } from '../../../clusters/addons/node-part.ts';
import { clusterSpec } from '../../../clusters/cluster-spec.ts';
import { INSTALLED_CLASSES } from '../../../gke/compute-classes/spec.ts';
import { valueAt } from '../../../gke/json.ts';
import { MANAGED_ADMISSION_SUFFIX } from '../../../gke/managed.ts';
import type { ClusterRecord } from '../../../store/records.ts';
import type { ApiContext } from '../../api.ts';
import { UNRESTORABLE_KINDS } from '../rules/scope.ts';
import { keyOf, kindOf } from './objects.ts';

/** These tell of one cluster's present, and mean nothing in another. */
const PASSING_KINDS = new Set([
  ...UNRESTORABLE_KINDS,
  'Event',
  'events.k8s.io/Event',
  'certificates.k8s.io/CertificateSigningRequest',
  'networking.k8s.io/IPAddress',
  'networking.k8s.io/ServiceCIDR',
  'networking.gke.io/ServiceNetworkEndpointGroup',
  'resource.k8s.io/ResourceSlice',
  'storage.k8s.io/CSIStorageCapacity',
]);

/** Labels and annotations. */
const MARKS = [
  'kubernetes.io/bootstrapping',
  'kube-aggregator.kubernetes.io/automanaged',
  'apf.kubernetes.io/autoupdate-spec',
  'addonmanager.kubernetes.io/mode',
  'objectset.rio.cattle.io/owner-gvk',
  'drydock/definition',
];

const RBAC = /^rbac\.authorization\.k8s\.io\/ClusterRole(Binding)?$/;
/** Kubernetes reserves the prefix `system:`. */
const ROLES = /^(system:|k3s-cloud-controller-manager|drydock:(developer|agent)$)/;
const NAMES: Record<string, RegExp> = {
  'scheduling.k8s.io/PriorityClass': /^system-(node|cluster)-critical$/,
  'apiextensions.k8s.io/CustomResourceDefinition': /\.(k3s|helm)\.cattle\.io$/,
};

export function isPassing(kind: string): boolean {
  return PASSING_KINDS.has(kind);
}

function isGivenToNamespace(object: KubernetesObject): boolean {
  const { name, namespace } = object.metadata ?? {};
  if (kindOf(object) === 'ConfigMap') return name === 'kube-root-ca.crt';
  return (
    namespace === 'default' && name === 'kubernetes' && /^(Service|Endpoints|EndpointSlice)$/.test(object.kind ?? '')
  );
}

export function systemTest(context: ApiContext, cluster: ClusterRecord): (object: KubernetesObject) => boolean {
  const ofAddons = clusterSpec(context, cluster).objects.flatMap((all) => all.map(({ object }) => object));
  const installed = new Set([...ofAddons, ...INSTALLED_CLASSES].map(keyOf));
  const partRoles = context.addons.flatMap(({ nodePart }) => (nodePart ? roleOf(nodePart) : []));
  return (object) => {
    const { name = '', namespace, labels, annotations } = object.metadata ?? {};
    if (kindOf(object) === 'Namespace' || kindOf(object) === 'PersistentVolume') return false;
    if (installed.has(keyOf(object))) return true;
    if (namespace) return isGivenToNamespace(object);
    return (
      (RBAC.test(kindOf(object)) ? ROLES.test(name) || partRoles.includes(name) : NAMES[kindOf(object)]?.test(name)) ||
      name.endsWith(MANAGED_ADMISSION_SUFFIX) ||
      MARKS.some((mark) => labels?.[mark] ?? annotations?.[mark]) ||
      valueAt(object, 'spec.controllerName') === 'networking.gke.io/gateway'
    );
  };
}
