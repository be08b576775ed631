// The app's half of attaching. Kubernetes itself keeps a disk to one node, and says Multi-Attach to a second.
import type { V1Node, V1PersistentVolume, V1VolumeAttachment } from '@kubernetes/client-node';
import type { AddonContext } from '../../clusters/addons/addon.ts';
import { GkeError, messageOf } from '../../gke/errors.ts';
import { nameOf } from '../../gke/objects.ts';
import { ignoreStatus } from '../../kube/api.ts';
import { EventRecorder } from '../../kube/events.ts';
import { isReady } from '../../kube/objects.ts';
import { NODES, PODS, VOLUMES } from '../../kube/resources.ts';
import { ATTACHMENTS, DISK_ZONE, diskOf, PERSISTENT_DISK, zonesOf } from '../../kube/volumes.ts';
import { isSimulated } from '../../protocol/simulated.ts';
import { reconcileEach } from '../../timing/each.ts';
import { podsUsing, secondAttachments } from './attachments.ts';
import { FOLDER_ANNOTATION } from './driver.ts';

const RETRY_MS = 2000;

const zoneOf = (node: V1Node | undefined): string => node?.metadata?.labels?.[DISK_ZONE] ?? '';

/** One reading of the caches. */
class Scene {
  readonly nodes: Map<string, V1Node>;
  readonly attachments: V1VolumeAttachment[];
  readonly project: string;
  readonly #volumes: Map<string, V1PersistentVolume>;

  constructor(context: AddonContext, project: string) {
    this.nodes = new Map(context.objects(NODES).map((node) => [nameOf(node), node]));
    this.attachments = context.objects(ATTACHMENTS).filter(({ spec }) => spec.attacher === PERSISTENT_DISK);
    this.project = project;
    this.#volumes = new Map(context.objects(VOLUMES).map((volume) => [nameOf(volume), volume]));
  }

  volumeOf({ spec: { source } }: V1VolumeAttachment): V1PersistentVolume {
    return this.#volumes.get(source.persistentVolumeName ?? '') ?? { spec: source.inlineVolumeSpec };
  }
}

async function folderFor(context: AddonContext, scene: Scene, attachment: V1VolumeAttachment): Promise<string> {
  const volume = scene.volumeOf(attachment);
  const path = diskOf(volume, scene.project);
  if (!path) {
    const format = 'projects/{project}/zones/{zone}/disks/{name}';
    throw new Error(`InvalidArgument desc = The volume handle "${volume.spec?.csi?.volumeHandle}" is not ${format}`);
  }
  const place = context.disks.locate(path);
  if (!place) throw new Error(`NotFound desc = Could not find disk: The resource '${path}' was not found`);
  const zone = zoneOf(scene.nodes.get(attachment.spec.nodeName));
  if (!place.zones.includes(zone)) {
    throw new Error(`InvalidArgument desc = The disk is in ${place.zones.join(' and ')}, but the node is in ${zone}`);
  }
  return context.disks.bringIn(context.clusterId, place.path).catch((error: unknown) => {
    const code = error instanceof GkeError && error.kind === 'inUse' ? 'InvalidArgument' : 'Internal';
    throw new Error(`${code} desc = Failed to Attach: ${messageOf(error)}`);
  });
}

/** Finds each wanted disk and brings its data here. A disk may yet be made, or be let go of, so a refusal is tried again. */
async function admit(context: AddonContext, scene: Scene): Promise<number | undefined> {
  const { kube, clock } = context;
  const waiting = scene.attachments.filter(
    ({ metadata, status }) => !status?.attached && !metadata?.annotations?.[FOLDER_ANNOTATION],
  );
  let isRefused = false;
  await reconcileEach(waiting, async (attachment) => {
    if (!scene.volumeOf(attachment).spec) return;
    const path = `${ATTACHMENTS.path}/${nameOf(attachment)}`;
    await folderFor(context, scene, attachment)
      .then(
        (folder) => kube.patch(path, { metadata: { annotations: { [FOLDER_ANNOTATION]: folder } } }),
        async (error: unknown) => {
          isRefused = true;
          const message = `rpc error: code = ${messageOf(error)}`.slice(0, 1000);
          if (attachment.status?.attachError?.message === message) return;
          await kube.patch(`${path}/status`, { status: { attachError: { message } } });
        },
      )
      .catch(ignoreStatus(404));
  });
  return isRefused ? clock.now() + RETRY_MS : undefined;
}

/** On every node that a disk can come to, so that a pod's move waits neither for the plugin nor for the app. */
function runPlugin(context: AddonContext, { nodes, attachments }: Scene): Promise<void> {
  const disks = context.objects(VOLUMES).filter(({ spec }) => spec?.csi?.driver === PERSISTENT_DISK);
  const zones = new Set([
    ...disks.flatMap(zonesOf),
    ...attachments.map(({ spec }) => zoneOf(nodes.get(spec.nodeName))),
  ]);
  const real = [...nodes.values()].filter((node) => !isSimulated(node));
  return context.runOnNodes(real.filter((node) => zones.has(zoneOf(node))));
}

function noteUsers(context: AddonContext, scene: Scene): void {
  const locals = context.objects(VOLUMES).filter(({ spec }) => spec?.local);
  const uses = [
    ...scene.attachments
      .filter(({ metadata, status }) => status?.attached || metadata?.annotations?.[FOLDER_ANNOTATION])
      .map((attachment) => ({ volume: scene.volumeOf(attachment), node: attachment.spec.nodeName })),
    ...locals.flatMap((volume) =>
      podsUsing(volume, context.objects(PODS)).map(({ spec }) => ({ volume, node: spec?.nodeName ?? '' })),
    ),
  ];
  const users = new Map<string, string[]>();
  for (const { volume, node } of uses) {
    const path = context.disks.locate(diskOf(volume, scene.project) ?? '')?.path;
    const instance = `projects/${scene.project}/zones/${zoneOf(scene.nodes.get(node))}/instances/${node}`;
    if (path && scene.nodes.has(node)) users.set(path, [...(users.get(path) ?? []), instance]);
  }
  context.disks.noteUsers(context.clusterId, users);
}

/** Kubernetes waits six minutes for a dead node to report its unmount. A disk with `force-attach` does not wait. */
function takeOver(context: AddonContext, scene: Scene): Promise<void> {
  const dead = [...scene.nodes.values()].filter((node) => !isReady(node) && node.status?.volumesInUse?.length);
  return reconcileEach(dead, async (node) => {
    const pods = context.objects(PODS).filter(({ spec }) => spec?.nodeName === nameOf(node));
    const free = context
      .objects(VOLUMES)
      .filter(({ spec }) => spec?.csi?.volumeAttributes?.['force-attach'] === 'true')
      .filter((volume) => podsUsing(volume, pods).length === 0)
      .map(({ spec }) => `kubernetes.io/csi/${PERSISTENT_DISK}^${spec?.csi?.volumeHandle}`);
    const before = node.status?.volumesInUse ?? [];
    const volumesInUse = before.filter((name) => !free.includes(name));
    if (volumesInUse.length === before.length) return;
    const patch = { metadata: { resourceVersion: node.metadata?.resourceVersion }, status: { volumesInUse } };
    await context.kube.patch(`${NODES.path}/${nameOf(node)}/status`, patch).catch(ignoreStatus(404, 409));
  });
}

export function attachDisks(context: AddonContext): void {
  const events = new EventRecorder(context, PERSISTENT_DISK);
  const { project } = context.declared().cluster.key;
  const scene = (): Scene => new Scene(context, project);
  context.watch([ATTACHMENTS, VOLUMES, NODES], () => admit(context, scene()));
  context.watch([ATTACHMENTS, VOLUMES, NODES], () => runPlugin(context, scene()));
  const look = context.watch([ATTACHMENTS, VOLUMES, NODES, PODS], () => {
    const seen = scene();
    noteUsers(context, seen);
    for (const { pod, notice } of secondAttachments(context.objects(VOLUMES), context.objects(PODS)))
      events.record('Pod', pod, notice);
    return takeOver(context, seen);
  });
  context.stored.onChange(['disks'], look);
}
