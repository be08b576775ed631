import type { V1PersistentVolume, V1PersistentVolumeClaim } from '@kubernetes/client-node';
import type { AddonContext } from '../../clusters/addons/addon.ts';
import { messageOf } from '../../gke/errors.ts';
import { toUnits } from '../../gke/quantity.ts';
import { ignoreStatus } from '../../kube/api.ts';
import { EventRecorder, type Notice } from '../../kube/events.ts';
import { hasFinalizer, setFinalizer } from '../../kube/finalizers.ts';
import { CLAIMS, objectPath, STORAGE_CLASSES, VOLUMES } from '../../kube/resources.ts';
import { SNAPSHOT_CONTENTS, VOLUME_SNAPSHOTS } from '../../kube/snapshots.ts';
import {
  ATTACHMENTS,
  diskOf,
  driverOf,
  FINALIZER,
  gibOf,
  ownDriver,
  PERSISTENT_DISK,
  sizeFor,
  volumeName,
  type Request,
} from '../../kube/volumes.ts';
import { reconcileEach } from '../../timing/each.ts';
import { hasFilestoreDriver } from './classes.ts';
import { refusalOf } from './refusals.ts';
import { sourceOf } from './sources.ts';

const SELECTED_NODE = 'volume.kubernetes.io/selected-node';
/** Kubernetes sets this once no existing volume matches and, if the class waits for one, a pod has its node. */
const AWAITS_PROVISIONER = 'volume.kubernetes.io/storage-provisioner';

class Provisioner {
  readonly #context: AddonContext;
  readonly #events: EventRecorder;
  readonly #project: string;
  #hasStock = false;

  constructor(context: AddonContext) {
    this.#context = context;
    this.#project = context.declared().cluster.key.project;
    this.#events = new EventRecorder(context, PERSISTENT_DISK);
  }

  async reconcile(): Promise<void> {
    const { disks, clusterId } = this.#context;
    if (!this.#hasStock)
      await disks.takeStock(clusterId, this.#context.objects(VOLUMES), this.#context.objects(STORAGE_CLASSES));
    this.#hasStock = true;
    const volumes = this.#context.objects(VOLUMES).filter((volume) => ownDriver(volume) ?? this.#diskOf(volume));
    const byName = new Map(volumes.map((volume) => [volume.metadata?.name, volume]));
    const claims = this.#context.objects(CLAIMS).filter(({ metadata }) => !metadata?.deletionTimestamp);
    const steps = [
      ...volumes.filter(ownDriver).map((volume) => () => this.#reclaim(volume)),
      ...claims.map((claim) => () => {
        const volume = byName.get(claim.spec?.volumeName || volumeName(claim));
        return volume ? this.#expand(claim, volume) : this.#provision(claim);
      }),
    ];
    await reconcileEach(steps, (step) => step());
  }

  #diskOf(volume: V1PersistentVolume): string | undefined {
    return diskOf(volume, this.#project);
  }

  #hasFilestore(): boolean {
    return hasFilestoreDriver(this.#context.declared().cluster.cluster);
  }

  async #provision(claim: V1PersistentVolumeClaim): Promise<void> {
    const { kube, disks, clusterId } = this.#context;
    const annotations = claim.metadata?.annotations ?? {};
    const className = annotations['volume.beta.kubernetes.io/storage-class'] ?? claim.spec?.storageClassName;
    const storageClass = this.#context.objects(STORAGE_CLASSES).find(({ metadata }) => metadata?.name === className);
    if (claim.spec?.volumeName || !annotations[AWAITS_PROVISIONER] || !storageClass || !driverOf(storageClass)) return;
    const request = { claim, storageClass };
    const refusal = refusalOf(request, this.#hasFilestore());
    if (refusal) return this.#failed(request, refusal);

    const selected = annotations[SELECTED_NODE];
    const node = this.#context.declared().nodes.find(({ name }) => name === selected);
    if (!node && storageClass.volumeBindingMode === 'WaitForFirstConsumer') {
      // The node has gone, and dropping the choice makes the scheduler choose again.
      if (selected)
        await kube
          .patch(objectPath(CLAIMS, claim), { metadata: { annotations: { [SELECTED_NODE]: null } } })
          .catch(ignoreStatus(404));
      return;
    }
    const source = sourceOf(this.#context, claim);
    if (typeof source === 'string') return this.#failed(request, source);

    try {
      const order = { ...request, name: volumeName(claim), zone: node?.zone };
      await kube.create(VOLUMES.path, await disks.provision(clusterId, order, source)).catch(ignoreStatus(409));
    } catch (error) {
      this.#failed(request, messageOf(error));
      throw error;
    }
    const message = `Successfully provisioned volume ${volumeName(claim)}`;
    this.#notify(claim, { type: 'Normal', reason: 'ProvisioningSucceeded', message });
  }

  async #expand(claim: V1PersistentVolumeClaim, volume: V1PersistentVolume): Promise<void> {
    const { kube, disks } = this.#context;
    const capacity = { storage: sizeFor(claim) };
    const isShort = (present: string | undefined): boolean => toUnits(present) < toUnits(capacity.storage);
    const isGrown = toUnits(claim.spec?.resources?.requests?.storage) > toUnits(claim.status?.capacity?.storage);
    if (claim.status?.phase !== 'Bound' || !isGrown) return;
    disks.grow(this.#diskOf(volume) ?? '', gibOf(capacity.storage));
    if (isShort(volume.spec?.capacity?.storage))
      await kube.patch(`${VOLUMES.path}/${volume.metadata?.name}`, { spec: { capacity } });
    await kube.patch(`${objectPath(CLAIMS, claim)}/status`, { status: { capacity } }).catch(ignoreStatus(404));
    this.#notify(claim, {
      type: 'Normal',
      reason: 'VolumeResizeSuccessful',
      message: `Resized volume to ${capacity.storage}`,
    });
  }

  async #reclaim(seen: V1PersistentVolume): Promise<void> {
    const { kube, disks, clusterId } = this.#context;
    const isDisposable = ({ spec, status }: V1PersistentVolume): boolean =>
      status?.phase === 'Released' && spec?.persistentVolumeReclaimPolicy === 'Delete';
    const isDone = (volume: V1PersistentVolume): boolean =>
      isDisposable(volume) || (Boolean(volume.metadata?.deletionTimestamp) && volume.status?.phase !== 'Bound');
    const attachments = this.#context.objects(ATTACHMENTS);
    if (!isDone(seen) || attachments.some(({ spec }) => spec.source.persistentVolumeName === seen.metadata?.name))
      return;

    // Data is about to go, so this is not left to a watch that may lag.
    const { name = '' } = seen.metadata ?? {};
    const path = `${VOLUMES.path}/${name}`;
    const volume = await kube.get<V1PersistentVolume>(path).catch(ignoreStatus(404));
    if (!volume || !isDone(volume)) return;
    if (!volume.metadata?.deletionTimestamp) return kube.delete(path).catch(ignoreStatus(404));
    if (!hasFinalizer(volume, FINALIZER)) return;
    if (isDisposable(volume)) {
      await disks.reclaim(clusterId, volume).catch((error: unknown) => {
        const notice = { type: 'Warning', reason: 'VolumeFailedDelete', message: messageOf(error) } as const;
        this.#events.record('PersistentVolume', volume, notice);
        throw error;
      });
    }
    await setFinalizer(kube, VOLUMES, volume, FINALIZER, false);
  }

  #failed({ claim, storageClass }: Request, cause: string): void {
    const message = `failed to provision volume with StorageClass "${storageClass.metadata?.name}": ${cause}`;
    this.#notify(claim, { type: 'Warning', reason: 'ProvisioningFailed', message });
  }

  #notify(claim: V1PersistentVolumeClaim, notice: Notice): void {
    this.#events.record('PersistentVolumeClaim', claim, notice);
  }
}

/** Makes, grows and removes the volumes of GKE's storage classes. */
export function provisionVolumes(context: AddonContext): void {
  const provisioner = new Provisioner(context);
  const sources = [CLAIMS, VOLUMES, STORAGE_CLASSES, ATTACHMENTS, VOLUME_SNAPSHOTS, SNAPSHOT_CONTENTS];
  context.watch(['declared', ...sources], () => provisioner.reconcile());
}
