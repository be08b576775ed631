import type * as k8s from '@kubernetes/client-node';
import { COMPUTE_CLASS_API, type ComputeClass } from '../gke/compute-classes/spec.ts';

/** The objects of one kind, in all namespaces. */
export interface Resource<T extends k8s.KubernetesObject = k8s.KubernetesObject> {
  path: string;
  /** Never set: it only carries the type. */
  item?: T;
}

export function groupPath(apiVersion: string): string {
  return `/${apiVersion.includes('/') ? 'apis' : 'api'}/${apiVersion}`;
}

/** Names any kind, a custom one too. Those below are only the ones that several folders use. */
export function resource<T extends k8s.KubernetesObject>(apiVersion: string, plural: string): Resource<T> {
  return { path: `${groupPath(apiVersion)}/${plural}` };
}

export function collectionPath({ path }: Resource, namespace: string | undefined): string {
  const plural = path.lastIndexOf('/');
  return namespace ? `${path.slice(0, plural)}/namespaces/${encodeURIComponent(namespace)}${path.slice(plural)}` : path;
}

export function objectPath(kind: Resource, { metadata }: k8s.KubernetesObject): string {
  return `${collectionPath(kind, metadata?.namespace)}/${encodeURIComponent(metadata?.name ?? '')}`;
}

export const NODES = resource<k8s.V1Node>('v1', 'nodes');
export const PODS = resource<k8s.V1Pod>('v1', 'pods');
export const SERVICE_ACCOUNTS = resource<k8s.V1ServiceAccount>('v1', 'serviceaccounts');
export const SERVICES = resource<k8s.V1Service>('v1', 'services');
export const EVENTS = resource<k8s.CoreV1Event>('v1', 'events');
export const NAMESPACES = resource<k8s.V1Namespace>('v1', 'namespaces');
export const VOLUMES = resource<k8s.V1PersistentVolume>('v1', 'persistentvolumes');
export const CLAIMS = resource<k8s.V1PersistentVolumeClaim>('v1', 'persistentvolumeclaims');
export const STORAGE_CLASSES = resource<k8s.V1StorageClass>('storage.k8s.io/v1', 'storageclasses');
export const ENDPOINT_SLICES = resource<k8s.V1EndpointSlice>('discovery.k8s.io/v1', 'endpointslices');
export const DISRUPTION_BUDGETS = resource<k8s.V1PodDisruptionBudget>('policy/v1', 'poddisruptionbudgets');
export const COMPUTE_CLASSES = resource<ComputeClass>(COMPUTE_CLASS_API, 'computeclasses');
export const DEPLOYMENTS = resource<k8s.V1Deployment>('apps/v1', 'deployments');
export const STATEFUL_SETS = resource<k8s.V1StatefulSet>('apps/v1', 'statefulsets');
export const DAEMON_SETS = resource<k8s.V1DaemonSet>('apps/v1', 'daemonsets');
export const JOBS = resource<k8s.V1Job>('batch/v1', 'jobs');
export const CRON_JOBS = resource<k8s.V1CronJob>('batch/v1', 'cronjobs');
