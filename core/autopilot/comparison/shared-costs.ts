// What both modes pay alike, beside the cluster's fee.
import type {
  KubernetesObject,
  V1Ingress,
  V1PersistentVolumeClaim,
  V1PersistentVolumeClaimSpec,
  V1StatefulSet,
  V1StorageClass,
} from '@kubernetes/client-node';
import { type CostItem, forwardingRulesItem, volumesItem } from '../../gke/cost.ts';
import { isObject } from '../../gke/json.ts';
import { GIB, toUnits } from '../../gke/quantity.ts';
import { classOf } from '../../traffic/ingress/class.ts';
import { allowsHttp, namesCertificates } from '../../traffic/ingress/frontend.ts';
import { wantsLoadBalancer } from '../../traffic/services.ts';
import type { Load } from '../standard-pool.ts';
import { plural } from '../../gke/wording.ts';
import { groupKind, valueAt, workloadOf } from '../workload.ts';
import type { ComparedObject } from './objects.ts';

const DISK_DRIVERS = ['pd.csi.storage.gke.io', 'kubernetes.io/gce-pd'];
const DEFAULT_CLASS = 'standard-rwo';
const GKE_CLASSES = { [DEFAULT_CLASS]: 'pd-balanced', 'premium-rwo': 'pd-ssd', standard: 'pd-standard' };

function ingressRules(ingress: V1Ingress): number {
  return classOf(ingress) ? Number(allowsHttp(ingress)) + Number(namesCertificates(ingress)) : 0;
}

/** A Gateway's fields have not been checked. */
function gatewayRules(gateway: KubernetesObject): number {
  const [gatewayClass, listeners] = ['gatewayClassName', 'listeners'].map((field) => valueAt(gateway, ['spec', field]));
  if (typeof gatewayClass !== 'string' || !gatewayClass.startsWith('gke-l7-') || !Array.isArray(listeners)) return 0;
  return new Set(listeners.filter(isObject).map(({ port }) => port)).size;
}

function forwardingRules(object: KubernetesObject): number {
  switch (groupKind(object)) {
    case 'Service':
      return Number(wantsLoadBalancer(object));
    case 'Ingress.networking.k8s.io':
      return ingressRules(object);
    case 'Gateway.gateway.networking.k8s.io':
      return gatewayRules(object);
    default:
      return 0;
  }
}

function claimsOf({ before, replicas }: ComparedObject, load: Load): [V1PersistentVolumeClaimSpec, count: number][] {
  if (groupKind(before) === 'PersistentVolumeClaim') return [[(before as V1PersistentVolumeClaim).spec ?? {}, 1]];
  const workload = workloadOf(before);
  if (!workload || !replicas) return [];
  const templates = [
    ...((before as V1StatefulSet).spec?.volumeClaimTemplates ?? []),
    ...(workload.spec.volumes ?? []).flatMap(({ ephemeral }) => ephemeral?.volumeClaimTemplate ?? []),
  ];
  return templates.map(({ spec = {} }) => [spec, replicas[load]]);
}

/** The disk type of each storage class that makes Compute Engine disks. */
function diskTypes(objects: ComparedObject[]): Map<string, string> {
  const own = objects.flatMap(({ before, name }): [string, string][] => {
    const { provisioner, parameters } = before as V1StorageClass;
    const makesDisks = groupKind(before) === 'StorageClass.storage.k8s.io' && DISK_DRIVERS.includes(provisioner);
    return makesDisks ? [[name, parameters?.type ?? 'pd-standard']] : [];
  });
  return new Map([...Object.entries(GKE_CLASSES), ...own]);
}

function volumeItems(objects: ComparedObject[], load: Load): CostItem[] {
  const types = diskTypes(objects);
  const claims = objects.flatMap((object) => claimsOf(object, load)).filter(([, count]) => count > 0);
  const byClass = Map.groupBy(claims, ([{ storageClassName = DEFAULT_CLASS }]) => storageClassName);
  return [...byClass].map(([storageClass, members]): CostItem => {
    const sum = (each: (spec: V1PersistentVolumeClaimSpec) => number): number =>
      members.reduce((total, [spec, count]) => total + count * each(spec), 0);
    const volumes = plural(
      sum(() => 1),
      'volume',
    );
    const type = types.get(storageClass);
    if (type)
      return volumesItem(
        volumes,
        type,
        sum(({ resources }) => Math.ceil(toUnits(resources?.requests?.storage) / GIB)),
      );
    const note = 'Not included: only Compute Engine disks are priced.';
    return { kind: 'volumes', label: `${volumes} of class "${storageClass}"`, monthly: 0, note };
  });
}

/** The load balancers and volumes of the objects that a cluster has admitted. */
export function sharedItems(objects: ComparedObject[], load: Load): CostItem[] {
  const rules = objects.reduce((sum, { before }) => sum + forwardingRules(before), 0);
  return [...(rules > 0 ? [forwardingRulesItem(rules)] : []), ...volumeItems(objects, load)];
}
