import type { V1Node, V1NodeCondition } from '@kubernetes/client-node';
import type Docker from 'dockerode';
import { minorOf } from '../../../gke/catalog/versions.ts';
import { KIB, toMillis, toUnits } from '../../../gke/quantity.ts';
import { ignoreStatus, KubernetesError, type KubernetesApi } from '../../../kube/api.ts';
import { following } from '../../../kube/followed.ts';
import type { ClusterSpec, NodeSpec, Work } from '../../runtime.ts';
import { writeFiles } from '../engine/archive.ts';
import { DISK_FIX, tolerate } from '../engine/failures.ts';
import { findContainer, listContainers, listParts, removeParts, stopContainer } from '../engine/inventory.ts';
import type { Session } from '../engine/link.ts';
import { storeAddonImages, storeSandboxImage } from '../images/archives.ts';
import { mirrorFiles, serveNode } from '../registry/nodes.ts';
import type { Clock } from '../../../timing/clock.ts';
import { withApi } from '../../connect.ts';
import { MACHINE_ID_PREFIX_FILE, machineIdPrefix } from '../specs/node-scripts.ts';
import { planNode } from '../specs/node.ts';
import type { ContainerPlan } from '../specs/plan.ts';
import { poll, unlessAborted } from '../../../timing/waiting.ts';
import { findCurrent, replace, engineContextOf, type Job } from './containers.ts';
import { supervise } from './supervise.ts';
import type { ControlPlaneWork } from './control-plane.ts';
import { acceleratorPatch, nodePatch } from './node-patch.ts';

const NODES = '/api/v1/nodes';
const DELETE_TIMEOUT_MS = 300_000;

function conditionOf(node: V1Node, type: string): V1NodeCondition | undefined {
  return node.status?.conditions?.find((condition) => condition.type === type && condition.status === 'True');
}

/** A Node stays Ready for a while after its kubelet has gone, so the report must come from this very start. */
function isReadySince(node: V1Node, { Id, State }: Docker.ContainerInspectInfo): boolean {
  const heartbeat = Date.parse(String(conditionOf(node, 'Ready')?.lastHeartbeatTime));
  const startSecond = Math.floor(Date.parse(State.StartedAt) / 1000) * 1000;
  return heartbeat >= startSecond && (node.status?.nodeInfo?.machineID.startsWith(machineIdPrefix(Id)) ?? false);
}

/** The node's network waits for this. A Node's block cannot change, so one that has a block keeps it. */
async function givePodBlock(api: KubernetesApi, seen: V1Node, { name, podCidr }: NodeSpec): Promise<void> {
  if (!podCidr || seen.spec?.podCIDR) return;
  await api.patch(`${NODES}/${name}`, { spec: { podCIDR: podCidr, podCIDRs: [podCidr] } });
}

async function align(api: KubernetesApi, seen: V1Node, node: NodeSpec, signal: AbortSignal): Promise<void> {
  const accelerators = acceleratorPatch(seen, node);
  let current = accelerators ? await api.patch<V1Node>(`${NODES}/${node.name}/status`, accelerators) : seen;
  const patched = async (): Promise<boolean> => {
    const patch = nodePatch(current, node);
    if (!patch || (await api.patch(`${NODES}/${node.name}`, patch).catch(ignoreStatus(409)))) return true;
    current = await api.get(`${NODES}/${node.name}`);
    return false;
  };
  await poll(patched, signal, 10);
}

function warnOfShortfalls(current: V1Node, { capacity, machineType }: NodeSpec, work: Work): void {
  const { cpu, memory } = current.status?.capacity ?? {};
  if (toMillis(cpu) !== capacity.cpuMillis || Math.abs(toUnits(memory) - capacity.memoryBytes) >= KIB) {
    work.warn(
      `This engine does not let nodes take the size of ${machineType}: they report ${cpu} CPUs and ${memory} of ` +
        'memory, so pods may be scheduled differently than on GKE.',
    );
  }
  if (conditionOf(current, 'DiskPressure')) work.warn(`The engine's disk is too full to run pods. ${DISK_FIX}`);
}

function start(job: Job, plan: ContainerPlan, node: NodeSpec): Promise<Docker.Container> {
  job.work.report(`Starting node ${node.name}`);
  return replace(job, plan, async (container) => {
    await storeSandboxImage(job.session, container);
    const own = { container, name: node.name, cluster: job.cluster.id };
    const mirrors = await mirrorFiles(job.session, own, (message) => job.work.warn(message));
    return { ...mirrors, [MACHINE_ID_PREFIX_FILE]: machineIdPrefix(container.id) };
  });
}

/** A kubelet registers only once, so a running node whose Node was deleted has to start again. */
async function isForgotten(api: KubernetesApi, name: string): Promise<boolean> {
  const failure = await api.get(`${NODES}/${name}`).catch((error: unknown) => error);
  return failure instanceof KubernetesError && failure.status === 404;
}

export function ensureNode(job: Job, node: NodeSpec, controlPlane: () => ControlPlaneWork | undefined): Promise<void> {
  const { session, clock, cluster, work } = job;
  const plan = planNode(cluster, node, engineContextOf(session));
  return withApi(cluster, { clock, signal: work.signal }, async (api) => {
    const [running, servers] = await Promise.all([
      findCurrent(session, plan),
      listContainers(session, { cluster: cluster.id, role: 'control-plane' }),
    ]);
    // An agent keeps what the server tells it at its start, so it must not meet one that is about to be replaced.
    // A new server takes longest to boot, so the engine starts it first.
    const turn = controlPlane()?.[servers.some(({ State }) => State === 'running') ? 'ready' : 'launched'];
    if (turn) await unlessAborted(turn, work.signal);
    const kept = running && !(await isForgotten(api, node.name));
    const container = kept ? running : await start(job, plan, node);

    await following<V1Node, void>(api, NODES, node.name, async (until) => {
      // Not after the groundwork, which the node's start would then have to wait for.
      const block = until(() => true, work.signal).then((seen) => givePodBlock(api, seen, node));
      block.catch(() => undefined);
      const settle = async (signal: AbortSignal): Promise<void> => {
        const [started] = await Promise.all([container.inspect(), block]);
        const current = await until((seen) => isReadySince(seen, started), signal);
        // The engine may start it again with no help from us. It then runs these scripts, and k3s sets these labels.
        if (kept) await writeFiles(container, plan.files);
        // The registry may have come into use while the node started.
        const own = { container, name: node.name, cluster: cluster.id };
        await serveNode(session, own, { rewritten: Boolean(kept), warn: (message) => work.warn(message) });
        await align(api, current, node, signal);
        warnOfShortfalls(current, node, work);
      };
      const groundwork = Promise.all([
        controlPlane()?.ready,
        storeAddonImages(session, container, minorOf(node.version)),
      ]);
      await supervise(job, container, `Node ${node.name}`, settle, groundwork);
    });
  });
}

export async function refreshNode(session: Session, cluster: ClusterSpec, node: NodeSpec): Promise<void> {
  const plan = planNode(cluster, node, engineContextOf(session));
  const running = await findCurrent(session, plan);
  // Its pool's own work may be removing it.
  if (!running) return;
  await writeFiles(running, plan.files).catch(tolerate(404, 409));
  const own = { container: running, name: node.name, cluster: cluster.id };
  await serveNode(session, own, { rewritten: true, warn: () => undefined });
}

export async function haltNode(session: Session, cluster: ClusterSpec, name: string): Promise<void> {
  const container = await findContainer(session, { cluster: cluster.id, node: name });
  if (container) await stopContainer(session, container.id, 0);
}

/** In this order, a run that is killed halfway leaves a container by which to find the rest. */
export async function removeNode(
  session: Session,
  cluster: ClusterSpec,
  name: string,
  { clock, signal }: { clock: Clock; signal: AbortSignal },
): Promise<void> {
  await haltNode(session, cluster, name);
  await withApi(cluster, { clock, signal }, async (api) => {
    const deadline = clock.now() + DELETE_TIMEOUT_MS;
    const deleted = async (): Promise<boolean> => {
      // Kubernetes would wait six minutes for the disks that the kubelet last reported as mounted.
      const failure = await api
        .patch(`${NODES}/${name}/status`, { status: { volumesInUse: null } })
        .then(() => api.delete(`${NODES}/${name}`))
        .catch(ignoreStatus(404))
        .catch((error: unknown) => error);
      if (!failure) return true;
      // A control plane that is just starting is worth waiting for. One that is down is not.
      const servers = await listContainers(session, { cluster: cluster.id, role: 'control-plane' });
      if (clock.now() > deadline || !servers.some(({ State }) => State === 'running')) throw failure;
      return false;
    };
    await poll(deleted, AbortSignal.any([signal, session.ended]), 250);
  });
  await removeParts(session, await listParts(session, { cluster: cluster.id, node: name }));
}
