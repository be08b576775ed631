import type Docker from 'dockerode';
import type { Leftover } from '../../../protocol/engine.ts';
import { assertOurs, labelFilter, type Labels, type Scope } from '../labels.ts';
import type { VolumePlan } from '../specs/plan.ts';
import { poll } from '../../../timing/waiting.ts';
import { statusOf, tolerate } from './failures.ts';
import type { Session } from './link.ts';

const REMOVAL_TIMEOUT_MS = 60_000;
/** k3s takes five seconds over its shutdown before it even begins. */
const STOP_SECONDS = 20;

/** Something of ours on the engine. */
export interface Part extends Leftover {
  id: string;
  labels: Labels;
}

export function listContainers({ docker, installationId }: Session, scope?: Scope): Promise<Docker.ContainerInfo[]> {
  return docker.listContainers({ all: true, filters: labelFilter(installationId, scope) });
}

export async function findContainer(session: Session, scope: Scope): Promise<Docker.Container | undefined> {
  const [found] = await listContainers(session, scope);
  return found && session.docker.getContainer(found.Id);
}

export async function isRunning(node: Docker.Container): Promise<boolean> {
  return (await node.inspect().catch(tolerate(404)))?.State.Status === 'running';
}

export async function listVolumes({ docker, installationId }: Session, scope?: Scope): Promise<Part[]> {
  const { Volumes } = await docker.listVolumes({ filters: labelFilter(installationId, scope) });
  return (Volumes ?? []).map(({ Name, Labels }) => ({ kind: 'volume', id: Name, name: Name, labels: Labels }));
}

export async function listParts(session: Session, scope?: Scope): Promise<Part[]> {
  const [containers, networks, volumes] = await Promise.all([
    listContainers(session, scope),
    session.docker.listNetworks({ filters: labelFilter(session.installationId, scope) }),
    listVolumes(session, scope),
  ]);
  return [
    ...containers.map(({ Id, Names, Labels }): Part => {
      return { kind: 'container', id: Id, name: Names[0]?.slice(1) ?? Id, labels: Labels };
    }),
    ...networks.map(({ Id, Name, Labels = {} }): Part => ({ kind: 'network', id: Id, name: Name, labels: Labels })),
    ...volumes,
  ];
}

export async function ensureVolume(session: Session, { name, labels }: Omit<VolumePlan, 'path'>): Promise<void> {
  const { docker, installationId } = session;
  await session.once(`volume ${name}`, async () => {
    const existing = await docker.getVolume(name).inspect().catch(tolerate(404));
    if (existing) assertOurs(installationId, `volume named ${name}`, existing.Labels);
    else await docker.createVolume({ Name: name, Labels: labels });
  });
}

/** The engine does not start a container again that was stopped this way. */
export async function stopContainer({ docker }: Session, id: string, seconds = STOP_SECONDS): Promise<void> {
  await docker.getContainer(id).stop({ t: seconds }).catch(tolerate(304, 404));
}

/** The engine refuses while a removal that a killed run asked for is still going on, so this asks again. */
async function remove(attempt: () => Promise<unknown>): Promise<void> {
  const deadline = AbortSignal.timeout(REMOVAL_TIMEOUT_MS);
  let refusal: unknown;
  const removed = async (): Promise<boolean> => {
    try {
      await attempt().catch(tolerate(404));
      return true;
    } catch (error) {
      if (statusOf(error) !== 409) throw error;
      refusal = error;
      return false;
    }
  };
  await poll(removed, deadline, 200).catch((error: unknown) => Promise.reject(deadline.aborted ? refusal : error));
}

export function removeContainer({ docker }: Session, id: string): Promise<void> {
  return remove(() => docker.getContainer(id).remove({ force: true, v: true }));
}

/** Someone may have joined a container of their own to the network. It is let go of, and otherwise left alone. */
async function removeNetwork({ docker }: Session, id: string): Promise<void> {
  const network = docker.getNetwork(id);
  const guests = Object.keys((await network.inspect().catch(tolerate(404)))?.Containers ?? {});
  await Promise.all(guests.map((Container) => network.disconnect({ Container, Force: true }).catch(tolerate(404))));
  await remove(() => network.remove());
}

/** A helper belongs to no cluster, but one that a kill or a lost engine left behind keeps its volumes from going. */
async function helpersOn(session: Session, volumes: string[]): Promise<string[]> {
  const helpers = volumes.length > 0 ? await listContainers(session, { role: 'helper' }) : [];
  return helpers.filter(({ Mounts }) => Mounts?.some(({ Name = '' }) => volumes.includes(Name))).map(({ Id }) => Id);
}

export async function removeParts(session: Session, parts: Part[]): Promise<void> {
  const idsOf = (kind: Part['kind']): string[] => parts.filter((part) => part.kind === kind).map(({ id }) => id);
  const holders = await helpersOn(session, idsOf('volume'));
  await Promise.all([...new Set([...idsOf('container'), ...holders])].map((id) => removeContainer(session, id)));
  await Promise.all([
    ...idsOf('network').map((id) => removeNetwork(session, id)),
    ...idsOf('volume').map((id) => remove(() => session.docker.getVolume(id).remove())),
  ]);
}

/** Throws if a container of that name is not ours. */
export async function inspectOwn(session: Session, name: string): Promise<Docker.ContainerInspectInfo | undefined> {
  const found = await session.docker.getContainer(name).inspect().catch(tolerate(404));
  if (found) assertOurs(session.installationId, `container named ${name}`, found.Config.Labels);
  return found;
}
