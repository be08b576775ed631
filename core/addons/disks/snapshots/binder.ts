// Pairs each VolumeSnapshot with its content, for any driver, as Kubernetes's snapshot controller does and in its words.
import type { V1PersistentVolumeClaim } from '@kubernetes/client-node';
import type { AddonContext } from '../../../clusters/addons/addon.ts';
import { namespacedName } from '../../../gke/objects.ts';
import { formatBytes } from '../../../gke/quantity.ts';
import { ignoreStatus } from '../../../kube/api.ts';
import { EventRecorder } from '../../../kube/events.ts';
import { hasFinalizer, setFinalizer } from '../../../kube/finalizers.ts';
import { CLAIMS, objectPath, STORAGE_CLASSES, VOLUMES } from '../../../kube/resources.ts';
import {
  named,
  SNAPSHOT_API,
  SNAPSHOT_CLASSES,
  SNAPSHOT_CONTENTS,
  VOLUME_SNAPSHOTS,
  type SnapshotContent,
  type VolumeSnapshot,
} from '../../../kube/snapshots.ts';
import { diskOf, FILESTORE, IN_TREE_DISK, ownDriver, PERSISTENT_DISK } from '../../../kube/volumes.ts';
import { timestamp } from '../../../timing/clock.ts';
import { reconcileEach } from '../../../timing/each.ts';
import { AS_SOURCE, BOUND, CONTENT_BOUND } from './finalizers.ts';

const IS_DEFAULT = 'snapshot.storage.kubernetes.io/is-default-class';

function contentName({ metadata, spec }: VolumeSnapshot): string {
  return spec?.source.volumeSnapshotContentName ?? `snapcontent-${metadata?.uid}`;
}

class Binder {
  readonly #context: AddonContext;
  readonly #events: EventRecorder;

  constructor(context: AddonContext) {
    this.#context = context;
    this.#events = new EventRecorder(context, 'snapshot-controller');
  }

  async reconcile(): Promise<void> {
    const { kube } = this.#context;
    const snapshots = this.#context.objects(VOLUME_SNAPSHOTS);
    const taking = snapshots.filter(
      ({ status }) => status?.boundVolumeSnapshotContentName && !status.readyToUse && !status.error,
    );
    const sources = new Set(taking.map((snapshot) => this.#claimOf(snapshot)));
    const guarded = this.#context
      .objects(CLAIMS)
      .filter((claim) => sources.has(claim) || hasFinalizer(claim, AS_SOURCE));
    const steps = [
      ...guarded.map((claim) => () => setFinalizer(kube, CLAIMS, claim, AS_SOURCE, sources.has(claim))),
      ...snapshots.map((snapshot) => () => this.#follow(snapshot)),
    ];
    await reconcileEach(steps, (step) => step().catch(ignoreStatus(404)));
  }

  async #follow(snapshot: VolumeSnapshot): Promise<void> {
    const { metadata, spec, status } = snapshot;
    if (metadata?.deletionTimestamp) return this.#release(snapshot);
    if (!hasFinalizer(snapshot, BOUND))
      return setFinalizer(this.#context.kube, VOLUME_SNAPSHOTS, snapshot, BOUND, true);
    const content = named(this.#context.objects(SNAPSHOT_CONTENTS), contentName(snapshot));
    if (content) return this.#mirror(snapshot, content);
    if (spec?.source.volumeSnapshotContentName || status?.boundVolumeSnapshotContentName)
      return this.#fail(snapshot, 'SnapshotContentMissing', 'VolumeSnapshotContent is missing');
    return spec?.volumeSnapshotClassName ? this.#createContent(snapshot) : this.#setDefaultClass(snapshot);
  }

  #claimOf({ metadata, spec }: VolumeSnapshot): V1PersistentVolumeClaim | undefined {
    return named(this.#context.objects(CLAIMS), spec?.source.persistentVolumeClaimName, metadata?.namespace);
  }

  /** A text says why no snapshot can be taken of it. */
  #sourceOf(snapshot: VolumeSnapshot): { driver: string; handle: string } | string {
    const name = snapshot.spec?.source.persistentVolumeClaimName;
    const claim = this.#claimOf(snapshot);
    if (!claim)
      return `failed to retrieve PVC ${name} from the lister: "persistentvolumeclaim \\"${name}\\" not found"`;
    const volume = claim.status?.phase === 'Bound' && named(this.#context.objects(VOLUMES), claim.spec?.volumeName);
    if (!volume) return `the PVC ${name} is not yet bound to a PV, will not attempt to take a snapshot`;
    if (ownDriver(volume) === FILESTORE) return "Drydock cannot emulate Filestore's backups";
    const { csi, gcePersistentDisk, storageClassName } = volume.spec ?? {};
    const provisioner = named(this.#context.objects(STORAGE_CLASSES), storageClassName)?.provisioner;
    // On GKE, the volumes of an in-tree class have no `csi`.
    const isInTree = gcePersistentDisk || (ownDriver(volume) && provisioner === IN_TREE_DISK);
    const disk = diskOf(volume, this.#context.declared().cluster.key.project);
    if (disk && !isInTree) return { driver: PERSISTENT_DISK, handle: disk };
    if (csi && !isInTree) return { driver: csi.driver, handle: csi.volumeHandle };
    return `snapshotting non-CSI volumes is not supported, snapshot:${namespacedName(snapshot)}`;
  }

  async #setDefaultClass(snapshot: VolumeSnapshot): Promise<void> {
    const fail = (cause: string): Promise<void> =>
      this.#fail(snapshot, 'SetDefaultSnapshotClassFailed', `Failed to set default snapshot class with error ${cause}`);
    const source = this.#sourceOf(snapshot);
    if (typeof source === 'string') return fail(source);
    const defaults = this.#context
      .objects(SNAPSHOT_CLASSES)
      .filter(({ metadata, driver }) => metadata?.annotations?.[IS_DEFAULT] === 'true' && driver === source.driver);
    if (defaults.length === 0) return fail('cannot find default snapshot class');
    if (defaults.length > 1) return fail(`${defaults.length} default snapshot classes were found`);
    const spec = { volumeSnapshotClassName: defaults[0]?.metadata?.name };
    await this.#context.kube.patch(objectPath(VOLUME_SNAPSHOTS, snapshot), { spec });
  }

  async #createContent(snapshot: VolumeSnapshot): Promise<void> {
    const { name, namespace, uid } = snapshot.metadata ?? {};
    const className = snapshot.spec?.volumeSnapshotClassName;
    const snapshotClass = named(this.#context.objects(SNAPSHOT_CLASSES), className);
    if (!snapshotClass) {
      const cause = `volumesnapshotclass.snapshot.storage.k8s.io "${className}" not found`;
      return this.#fail(snapshot, 'GetSnapshotClassFailed', `Failed to get snapshot class with error ${cause}`);
    }
    const source = this.#sourceOf(snapshot);
    if (typeof source === 'string') {
      const cause = `failed to get input parameters to create snapshot ${name}: ${source}`;
      return this.#fail(
        snapshot,
        'SnapshotContentCreationFailed',
        `Failed to create snapshot content with error ${cause}`,
      );
    }
    const content: SnapshotContent = {
      apiVersion: SNAPSHOT_API,
      kind: 'VolumeSnapshotContent',
      metadata: { name: contentName(snapshot), finalizers: [CONTENT_BOUND] },
      spec: {
        driver: snapshotClass.driver,
        deletionPolicy: snapshotClass.deletionPolicy,
        source: { volumeHandle: source.handle },
        volumeSnapshotClassName: className,
        volumeSnapshotRef: { apiVersion: SNAPSHOT_API, kind: 'VolumeSnapshot', name, namespace, uid },
      },
    };
    await this.#context.kube.create(SNAPSHOT_CONTENTS.path, content).catch(ignoreStatus(409));
    this.#tell(
      snapshot,
      'CreatingSnapshot',
      `Waiting for a snapshot ${namespacedName(snapshot)} to be created by the CSI driver.`,
    );
  }

  async #mirror(snapshot: VolumeSnapshot, content: SnapshotContent): Promise<void> {
    const { kube, clock } = this.#context;
    const { name, namespace, uid } = snapshot.metadata ?? {};
    const owner = content.spec.volumeSnapshotRef ?? {};
    if (owner.name !== name || owner.namespace !== namespace || (owner.uid ?? uid) !== uid) {
      const message = `VolumeSnapshotContent [${content.metadata?.name}] is bound to a different snapshot`;
      return this.#fail(snapshot, 'SnapshotContentMisbound', message);
    }
    if (!owner.uid) await kube.patch(objectPath(SNAPSHOT_CONTENTS, content), { spec: { volumeSnapshotRef: { uid } } });

    const { readyToUse = false, creationTime, restoreSize, error } = content.status ?? {};
    const seen = snapshot.status ?? {};
    if (seen.boundVolumeSnapshotContentName && seen.readyToUse === readyToUse && seen.error?.message === error?.message)
      return;
    const status = {
      boundVolumeSnapshotContentName: content.metadata?.name,
      readyToUse,
      creationTime: creationTime && new Date(creationTime / 1e6).toISOString().replace(/\.\d+/, ''),
      restoreSize: restoreSize && formatBytes(restoreSize),
      error: error ? { message: error.message, time: timestamp(clock) } : null,
    };
    await kube.patch(`${objectPath(VOLUME_SNAPSHOTS, snapshot)}/status`, { status });
    if (!readyToUse) return;
    this.#tell(
      snapshot,
      'SnapshotCreated',
      `Snapshot ${namespacedName(snapshot)} was successfully created by the CSI driver.`,
    );
    this.#tell(snapshot, 'SnapshotReady', `Snapshot ${namespacedName(snapshot)} is ready to use.`);
  }

  async #release(snapshot: VolumeSnapshot): Promise<void> {
    const { kube } = this.#context;
    const { name, namespace, uid } = snapshot.metadata ?? {};
    const isAwaited = ({ metadata, spec, status }: V1PersistentVolumeClaim): boolean =>
      metadata?.namespace === namespace &&
      status?.phase === 'Pending' &&
      spec?.dataSource?.kind === 'VolumeSnapshot' &&
      spec.dataSource.name === name;
    if (!hasFinalizer(snapshot, BOUND)) return;
    if (snapshot.status?.readyToUse && this.#context.objects(CLAIMS).some(isAwaited)) {
      const notice = { reason: 'SnapshotDeletePending', message: 'Snapshot is being used to restore a PVC' };
      return this.#events.record('VolumeSnapshot', this.#typed(snapshot), { type: 'Warning', ...notice });
    }
    // Data is about to go, so this is not left to a watch that may lag.
    const path = `${SNAPSHOT_CONTENTS.path}/${contentName(snapshot)}`;
    const content = await kube.get<SnapshotContent>(path).catch(ignoreStatus(404));
    if (content?.spec.deletionPolicy !== 'Delete' || content.spec.volumeSnapshotRef?.uid !== uid)
      return setFinalizer(kube, VOLUME_SNAPSHOTS, snapshot, BOUND, false);
    if (!content.metadata?.deletionTimestamp) await kube.delete(path);
  }

  async #fail(snapshot: VolumeSnapshot, reason: string, message: string): Promise<void> {
    const { kube, clock } = this.#context;
    this.#events.record('VolumeSnapshot', this.#typed(snapshot), { type: 'Warning', reason, message });
    if (snapshot.status?.error?.message === message) return;
    const status = { readyToUse: false, error: { message, time: timestamp(clock) } };
    await kube.patch(`${objectPath(VOLUME_SNAPSHOTS, snapshot)}/status`, { status });
  }

  #tell(snapshot: VolumeSnapshot, reason: string, message: string): void {
    this.#events.record('VolumeSnapshot', this.#typed(snapshot), { type: 'Normal', reason, message });
  }

  #typed({ metadata }: VolumeSnapshot): VolumeSnapshot {
    return { apiVersion: SNAPSHOT_API, metadata };
  }
}

export function bindSnapshots(context: AddonContext): void {
  const binder = new Binder(context);
  context.watch([VOLUME_SNAPSHOTS, SNAPSHOT_CONTENTS, SNAPSHOT_CLASSES, CLAIMS, VOLUMES, STORAGE_CLASSES], () =>
    binder.reconcile(),
  );
}
