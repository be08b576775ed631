// Persistent disks and their snapshots. `core/clusters/disks` has their data, and adds those that clusters make.
import * as z from 'zod';
import { discard } from '../../../clusters/disks/data.ts';
import { DISKS, homeOf, SNAPSHOTS, stored, type Disk, type Snapshot } from '../../../clusters/disks/records.ts';
import { MAX_DISK_SIZE_GB } from '../../../gke/catalog/disks.ts';
import { zonesOf } from '../../../gke/catalog/locations.ts';
import { labelFingerprint } from '../../../gke/digest.ts';
import { asRefusal } from '../../../gke/errors.ts';
import { lastSegment } from '../../../gke/names.ts';
import type { Store } from '../../../store/store.ts';
import { invalidField } from '../../shared/errors.ts';
import { computeLink, resourcePath } from '../../shared/identity.ts';
import { parseBody, type Body } from '../../shared/input.ts';
import { resourceName, scopePath, setter, type Change, type Collection, type Scope } from '../collection.ts';

const TYPES = /^(pd-(standard|balanced|ssd|extreme)|hyperdisk-(balanced(-high-availability)?|extreme|throughput|ml))$/;
const labels = z.record(z.string(), z.string()).optional();

const diskSchema = z.looseObject({
  name: resourceName,
  sizeGb: z.coerce.number().int().min(1).max(MAX_DISK_SIZE_GB).optional(),
  type: z.string().default('pd-standard'),
  replicaZones: z.array(z.string()).optional(),
  physicalBlockSizeBytes: z.coerce.string().default('4096'),
  sourceSnapshot: z.string().optional(),
  sourceDisk: z.string().optional(),
  sourceImage: z.undefined('Drydock has no images, so a disk starts empty, or from a snapshot or a disk.').optional(),
  labels,
});

const snapshotSchema = z.looseObject({
  name: resourceName,
  sourceDisk: z.string(),
  storageLocations: z.array(z.string()).optional(),
  labels,
});

const fingerprint = (of: Record<string, string> | undefined): string => btoa(labelFingerprint(of));

/** A link may leave out the project. */
function referenced<T>(store: Store, project: string, kind: string, reference: string): T {
  const path = resourcePath(reference);
  return stored(store, kind, path.startsWith('projects/') ? path : `projects/${project}/${path}`);
}

function replicasOf({ project, region }: Scope, asked: string[] = []): string[] | undefined {
  if (!region) return undefined;
  const zones = [...new Set(asked.map(lastSegment))];
  if (zones.length !== 2 || !zones.every((zone) => zonesOf(region).includes(zone)))
    throw invalidField('resource.replicaZones', asked.join(), `A regional disk needs two zones of ${region}.`);
  return zones.map((zone) => computeLink(`projects/${project}/zones/${zone}`));
}

/** `least` is the size that the new disk must have. */
function originOf({ store, scope }: Change<Disk>, draft: z.infer<typeof diskSchema>): { least?: string } & Body {
  if (draft.sourceSnapshot) {
    const { selfLink, id, diskSizeGb } = referenced<Snapshot>(store, scope.project, SNAPSHOTS, draft.sourceSnapshot);
    return { least: diskSizeGb, status: 'CREATING', sourceSnapshot: selfLink, sourceSnapshotId: id };
  }
  if (!draft.sourceDisk) return { status: 'READY' };
  const { selfLink, id, sizeGb } = referenced<Disk>(store, scope.project, DISKS, draft.sourceDisk);
  return { least: sizeGb, status: 'CREATING', sourceDisk: selfLink, sourceDiskId: id };
}

/** A request ends when the data has been copied, or removed. */
function withData(kind: typeof DISKS | typeof SNAPSHOTS): Pick<Collection, 'name' | 'release' | 'finish'> {
  return {
    name: kind,
    release: (store, _project, resource) => discard(store, resource),
    finish: ({ disks }, path, operationType) =>
      // With the engine away, the data is removed at the next start.
      operationType === 'delete' ? disks.sweep().catch(() => undefined) : disks.complete(kind, path).catch(asRefusal),
  };
}

export const disks: Collection<Disk> = {
  ...withData(DISKS),
  kind: 'compute#disk',
  scopes: ['zonal', 'regional'],
  immutable: ['type', 'sourceSnapshot', 'sourceDisk'],
  verbs: { setLabels: setter('labels', 'labelFingerprint'), resize: setter('sizeGb') },
  patchParameters: ['paths', 'updateMask'],
  keepsStatusInUse: true,

  settle(change) {
    const { scope, previous } = change;
    const draft = parseBody(diskSchema, change.draft, 'resource');
    const type = lastSegment(draft.type);
    if (!TYPES.test(type))
      throw invalidField('resource.type', draft.type, 'The referenced diskType resource cannot be found.');
    const { least, ...origin } = previous
      ? { least: previous.sizeGb, status: previous.status }
      : originOf(change, draft);
    const sizeGb = draft.sizeGb ?? Number(least ?? (type === 'pd-standard' ? 500 : 100));
    if (sizeGb < Number(least))
      throw invalidField('resource.sizeGb', sizeGb, `Requested disk size cannot be smaller than ${least} GB.`);
    return {
      ...draft,
      ...origin,
      users: undefined,
      sizeGb: String(sizeGb),
      type: computeLink(`${scopePath(scope)}/diskTypes/${type}`),
      replicaZones: previous?.replicaZones ?? replicasOf(scope, draft.replicaZones),
      labelFingerprint: fingerprint(draft.labels),
    };
  },

  liveUsers: ({ store }, _project, disk) => homeOf(store, disk)?.users ?? [],
};

export const snapshots: Collection<Snapshot> = {
  ...withData(SNAPSHOTS),
  kind: 'compute#snapshot',
  scopes: ['global'],
  immutable: ['sourceDisk', 'status', 'diskSizeGb'],
  verbs: { setLabels: setter('labels', 'labelFingerprint') },

  settle({ store, scope, previous, draft: body }) {
    const draft = parseBody(snapshotSchema, body, 'resource');
    const labelled = { ...draft, labelFingerprint: fingerprint(draft.labels) };
    if (previous) return labelled;
    const { selfLink, id, sizeGb } = referenced<Disk>(store, scope.project, DISKS, draft.sourceDisk);
    return { ...labelled, status: 'CREATING', sourceDisk: selfLink, sourceDiskId: id, diskSizeGb: sizeGb };
  },
};
