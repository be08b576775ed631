// The disk driver on one node. It attaches too, so that a pod can move with its disk while the app is closed.
import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { V1Node, V1PersistentVolume, V1VolumeAttachment, V1VolumeAttachmentList } from '@kubernetes/client-node';
import type { NodeAddon, NodeContext } from '../../agent/addon.ts';
import { bind, isMounted } from '../../csi/mounts.ts';
import { serveDriver, type Volume } from '../../csi/server.ts';
import { messageOf } from '../../gke/errors.ts';
import { ignoreStatus } from '../../kube/api.ts';
import { NODES, VOLUMES } from '../../kube/resources.ts';
import { ATTACHMENTS, DISK_ZONE, PERSISTENT_DISK } from '../../kube/volumes.ts';
import { DISKS_DIR, folderOf, parseDisk } from '../../protocol/disks.ts';
import { elapse } from '../../timing/clock.ts';
import { reconcileEach } from '../../timing/each.ts';
import { FOLDER_ANNOTATION } from './driver.ts';

const RETRY_MS = 1000;

/** Of a disk that the cluster already holds, and that this node's zone reaches. The app sees to any other. */
async function heldFolder(context: NodeContext<object>, { spec }: V1VolumeAttachment): Promise<string | undefined> {
  if (!spec.source.persistentVolumeName) return undefined;
  const [volume, node] = await Promise.all([
    context.get<V1PersistentVolume>(`${VOLUMES.path}/${spec.source.persistentVolumeName}`).catch(ignoreStatus(404)),
    context.get<V1Node>(`${NODES.path}/${context.node}`),
  ]);
  const handle = volume?.spec?.csi?.volumeHandle ?? '';
  const disk = parseDisk(handle);
  const isNear = disk && (disk.isRegional || disk.location === node.metadata?.labels?.[DISK_ZONE]);
  return isNear && existsSync(join(DISKS_DIR, folderOf(handle))) ? folderOf(handle) : undefined;
}

async function attach(context: NodeContext<object>, attachment: V1VolumeAttachment): Promise<void> {
  const { name, annotations } = attachment.metadata ?? {};
  const folder = annotations?.[FOLDER_ANNOTATION] ?? (await heldFolder(context, attachment));
  if (!folder) return;
  const status = { attached: true, attachError: null, attachmentMetadata: { folder } };
  await context.patch(`${ATTACHMENTS.path}/${name}/status`, { status }).catch(ignoreStatus(404));
}

async function keepAttaching(context: NodeContext<object>): Promise<never> {
  const isDue = ({ spec, status }: V1VolumeAttachment): boolean =>
    spec.attacher === PERSISTENT_DISK && spec.nodeName === context.node && !status?.attached;
  for (;;) {
    try {
      const { items, metadata } = await context.get<V1VolumeAttachmentList>(ATTACHMENTS.path);
      await reconcileEach(items.filter(isDue), (attachment) => attach(context, attachment));
      await context.nextChange(ATTACHMENTS.path, metadata?.resourceVersion ?? '');
    } catch (error) {
      console.error(messageOf(error));
      await elapse(context.clock, RETRY_MS);
    }
  }
}

/** The kubelet itself makes a container's mount read-only. */
async function publish({ target, attachment }: Volume): Promise<void> {
  if (!attachment.folder) throw new Error('The disk is not attached to this node.');
  if (!(await isMounted(target))) await bind(join(DISKS_DIR, basename(attachment.folder)), target);
}

export const start: NodeAddon<object> = async (context) => {
  const { promise: registered, resolve: onRegistered } = Promise.withResolvers<void>();
  await serveDriver({ name: PERSISTENT_DISK, leavesOwnersToKubelet: true, publish, onRegistered }, context.node);
  // The kubelet mounts a disk as soon as it is attached.
  await registered;
  await keepAttaching(context);
};
