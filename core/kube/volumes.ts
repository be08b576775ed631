// The PersistentVolumes of GKE's disk and Filestore drivers.
import type {
  V1NodeSelectorRequirement,
  V1PersistentVolume,
  V1PersistentVolumeClaim,
  V1StorageClass,
  V1VolumeAttachment,
} from '@kubernetes/client-node';
import { shortHash } from '../gke/digest.ts';
import { regionOf } from '../gke/names.ts';
import { formatBytes, GIB, toUnits } from '../gke/quantity.ts';
import { matchesTerms } from '../gke/selectors.ts';
import { diskPath, DISKS_DIR, parseDisk } from '../protocol/disks.ts';
import { allowedTopology, ZONE_LABEL } from '../scheduling/index.ts';
import { resource } from './resources.ts';

export const PERSISTENT_DISK = 'pd.csi.storage.gke.io';
export const IN_TREE_DISK = 'kubernetes.io/gce-pd';
export const FILESTORE = 'filestore.csi.storage.gke.io';

export const ATTACHMENTS = resource<V1VolumeAttachment>('storage.k8s.io/v1', 'volumeattachments');

const DRIVERS = new Map([
  [PERSISTENT_DISK, PERSISTENT_DISK],
  [IN_TREE_DISK, PERSISTENT_DISK],
  [FILESTORE, FILESTORE],
]);

export const FINALIZER = 'external-provisioner.volume.kubernetes.io/finalizer';
export const DISK_ZONE = 'topology.gke.io/zone';
const PROVISIONED_BY = 'pv.kubernetes.io/provisioned-by';
/** What a handle has in place of a project or a zone that is left to the driver. */
export const UNSPECIFIED = 'UNSPECIFIED';

export interface Request {
  claim: V1PersistentVolumeClaim;
  storageClass: V1StorageClass;
}

/** Undefined for a class that is not GKE's. */
export function driverOf(storageClass: V1StorageClass): string | undefined {
  return DRIVERS.get(storageClass.provisioner);
}

export function volumeName(claim: V1PersistentVolumeClaim): string {
  return `pvc-${claim.metadata?.uid}`;
}

export function isProvisionedName(name: string): boolean {
  return /^pvc-[\da-f-]{36}$/.test(name);
}

/** The driver of a volume that was provisioned. A `local` one that was written by hand is never taken for ours. */
export function ownDriver({ metadata, spec }: V1PersistentVolume): string | undefined {
  const made = spec?.local ? isProvisionedName(metadata?.name ?? '') : spec?.csi?.driver === PERSISTENT_DISK;
  return made ? DRIVERS.get(metadata?.annotations?.[PROVISIONED_BY] ?? '') : undefined;
}

/** Those that its node affinity names. */
export function zonesOf({ spec }: V1PersistentVolume): string[] {
  const terms = spec?.nodeAffinity?.required?.nodeSelectorTerms ?? [];
  const onZones = terms.flatMap(({ matchExpressions = [] }) =>
    matchExpressions.filter(({ key }) => key.endsWith('/zone')),
  );
  return [...new Set(onZones.flatMap(({ operator, values = [] }) => (operator === 'In' ? values : [])))];
}

/** A disk in two zones is a regional one. */
export function diskIn(project: string, [zone = UNSPECIFIED, second]: string[], name: string): string {
  return diskPath({ project, location: second ? regionOf(zone) : zone, name, isRegional: Boolean(second) });
}

/** The path of the persistent disk behind a volume in a cluster of this project. Earlier versions made `local` ones. */
export function diskOf(volume: V1PersistentVolume, project: string): string | undefined {
  const { csi, local, gcePersistentDisk } = volume.spec ?? {};
  if (gcePersistentDisk) return diskIn(project, zonesOf(volume), gcePersistentDisk.pdName);
  if (local && ownDriver(volume) === PERSISTENT_DISK)
    return diskIn(project, zonesOf(volume), volume.metadata?.name ?? '');
  const key = csi?.driver === PERSISTENT_DISK ? parseDisk(csi.volumeHandle) : undefined;
  return key && diskPath(key.project === UNSPECIFIED ? { ...key, project } : key);
}

/** Disks come in whole GiB. */
export function gibOf(quantity: string | undefined): number {
  return Math.max(1, Math.ceil(toUnits(quantity) / GIB));
}

export function sizeFor(claim: V1PersistentVolumeClaim): string {
  return formatBytes(gibOf(claim.spec?.resources?.requests?.storage) * GIB);
}

export function replicasOf({ parameters }: V1StorageClass): number {
  return parameters?.['replication-type'] === 'regional-pd' ? 2 : 1;
}

/** One zone, or two for a regional disk, beginning with the chosen node's. Empty when the class allows none. */
export function diskZones(
  { claim, storageClass }: Request,
  available: string[],
  nodeZone: string | undefined,
): string[] {
  const terms = allowedTopology(storageClass);
  const labelsOf = (zone: string): Record<string, string> => ({
    [DISK_ZONE]: zone,
    [ZONE_LABEL]: zone,
    'failure-domain.beta.kubernetes.io/zone': zone,
  });
  const allowed = available.filter((zone) => !terms || matchesTerms({ name: '', labels: labelsOf(zone) }, terms));
  // A StatefulSet's claims take the zones in turn.
  const [, stem = '', ordinal = '0'] = /^(.*?)(?:-(\d{1,6}))?$/.exec(claim.metadata?.name ?? '') ?? [];
  const start = (Number.parseInt(shortHash(stem), 16) + Number(ordinal)) % (allowed.length || 1);
  const ranked = new Set([...allowed.filter((zone) => zone === nodeZone), ...allowed.slice(start), ...allowed]);
  return [...ranked].slice(0, replicasOf(storageClass));
}

/** The claim has no `uid` if it is yet to be made. Without a class, the disk stays when the claim goes. */
export interface Binding {
  name: string;
  claim: V1PersistentVolumeClaim;
  storageClass?: V1StorageClass;
}

function volumeFor(
  { name, claim, storageClass }: Binding,
  reach: V1NodeSelectorRequirement,
  source: V1PersistentVolume['spec'],
): V1PersistentVolume {
  const { name: claimName, namespace, uid } = claim.metadata ?? {};
  const driver = storageClass && driverOf(storageClass);
  return {
    apiVersion: 'v1',
    kind: 'PersistentVolume',
    metadata: { name, ...(driver && { annotations: { [PROVISIONED_BY]: driver }, finalizers: [FINALIZER] }) },
    spec: {
      accessModes: claim.spec?.accessModes,
      capacity: { storage: sizeFor(claim) },
      claimRef: { apiVersion: 'v1', kind: 'PersistentVolumeClaim', name: claimName, namespace, uid },
      nodeAffinity: { required: { nodeSelectorTerms: [{ matchExpressions: [reach] }] } },
      persistentVolumeReclaimPolicy: storageClass ? (storageClass.reclaimPolicy ?? 'Delete') : 'Retain',
      storageClassName: storageClass?.metadata?.name ?? claim.spec?.storageClassName,
      ...source,
    },
  };
}

export function diskVolume(binding: Binding, path: string, zones: string[], gib: number): V1PersistentVolume {
  const parameters = binding.storageClass?.parameters ?? {};
  const isForced = parameters['availability-class'] === 'regional-hard-failover';
  const csi = {
    driver: PERSISTENT_DISK,
    volumeHandle: path,
    fsType: parameters['csi.storage.k8s.io/fstype'] ?? 'ext4',
    ...(isForced && { volumeAttributes: { 'force-attach': 'true' } }),
  };
  const capacity = { storage: formatBytes(gib * GIB) };
  return volumeFor(binding, { key: DISK_ZONE, operator: 'In', values: zones }, { csi, capacity });
}

/** A `local` volume, since the kubelet applies `fsGroup` to those and not to a `hostPath`. */
export function shareVolume(binding: Binding, path: string): V1PersistentVolume {
  return volumeFor(binding, { key: DISK_ZONE, operator: 'Exists' }, { local: { path } });
}

/** A disk's volume as earlier versions made it, of the least size. */
export function earlierVolume(name: string, zones: string[]): V1PersistentVolume {
  const binding = { name, claim: {}, storageClass: { provisioner: PERSISTENT_DISK } };
  return volumeFor(
    binding,
    { key: DISK_ZONE, operator: 'In', values: zones },
    { local: { path: `${DISKS_DIR}/${name}` } },
  );
}
