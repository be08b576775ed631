import type { KubernetesObject, V1PersistentVolumeClaim, V1StatefulSet, V1StorageClass } from '@kubernetes/client-node';
import { resource } from '../../kube/resources.ts';

export const GROUP = 'ha.gke.io';
export const PLURAL = 'highavailabilityapplications';
export const KIND = 'HighAvailabilityApplication';
export const REGIONAL_CLASS = 'standard-rwo-regional';

export interface Condition {
  type: 'Protected';
  status: 'True' | 'False';
  reason: string;
  message: string;
  observedGeneration?: number;
  lastTransitionTime?: string;
}

/** It protects the StatefulSet of the same name and namespace. */
export interface Application extends KubernetesObject {
  spec?: {
    policy?: {
      storageSettings?: { requireRegionalStorage?: boolean };
      failoverSettings?: {
        forceDeleteStrategy?: 'AfterNodeUnreachable';
        afterNodeUnreachable?: { afterNodeUnreachableSeconds?: number };
      };
    };
  };
  status?: { conditions?: Condition[] };
}

export const APPLICATIONS = resource<Application>(`${GROUP}/v1`, PLURAL);

export function requiresRegionalStorage(application: Application | undefined): boolean {
  return application?.spec?.policy?.storageSettings?.requireRegionalStorage === true;
}

/** From the node's silence to the forced deletion of its pod. Undefined when the application asks for none. */
export function waitSeconds(application: Application | undefined): number | undefined {
  const settings = application?.spec?.policy?.failoverSettings;
  return settings?.forceDeleteStrategy && (settings.afterNodeUnreachable?.afterNodeUnreachableSeconds ?? 0);
}

export function regionalClass(): V1StorageClass {
  return {
    apiVersion: 'storage.k8s.io/v1',
    kind: 'StorageClass',
    metadata: { name: REGIONAL_CLASS },
    provisioner: 'pd.csi.storage.gke.io',
    parameters: {
      type: 'pd-balanced',
      'replication-type': 'regional-pd',
      'availability-class': 'regional-hard-failover',
    },
    reclaimPolicy: 'Delete',
    allowVolumeExpansion: true,
    volumeBindingMode: 'WaitForFirstConsumer',
  };
}

function isRegional({ spec }: V1PersistentVolumeClaim, classes: V1StorageClass[]): boolean {
  const isDefault = ({ metadata }: V1StorageClass): boolean =>
    metadata?.annotations?.['storageclass.kubernetes.io/is-default-class'] === 'true';
  const name = spec?.storageClassName;
  const found = classes.find((each) => (name === undefined ? isDefault(each) : each.metadata?.name === name));
  return found?.parameters?.['replication-type'] === 'regional-pd';
}

/** Only the words for `True` are known to be GKE's. */
export function protectionOf(
  application: Application,
  set: V1StatefulSet | undefined,
  classes: V1StorageClass[],
): Pick<Condition, 'status' | 'reason' | 'message'> {
  const no = (reason: string, message: string): ReturnType<typeof protectionOf> => ({
    status: 'False',
    reason,
    message,
  });
  if (!set)
    return no('StatefulSetNotFound', `There is no StatefulSet named ${application.metadata?.name} in this namespace`);
  if (waitSeconds(application) === undefined)
    return no('NoFailoverPolicy', 'spec.policy.failoverSettings has no forceDeleteStrategy');
  const zonal = set.spec?.volumeClaimTemplates?.find((template) => !isRegional(template, classes));
  if (zonal && requiresRegionalStorage(application)) {
    const fix = `Only a StatefulSet that is created after this object gets the class ${REGIONAL_CLASS}`;
    return no('StorageNotRegional', `The claim template ${zonal.metadata?.name} has no regional class. ${fix}`);
  }
  return { status: 'True', reason: 'ApplicationProtected', message: 'Application is protected' };
}
