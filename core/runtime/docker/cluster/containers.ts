import type Docker from 'dockerode';
import type { Clock } from '../../../timing/clock.ts';
import type { ClusterSpec, Work } from '../../runtime.ts';
import { writeFiles } from '../engine/archive.ts';
import { tolerate } from '../engine/failures.ts';
import { ensureVolume, inspectOwn, removeContainer, stopContainer } from '../engine/inventory.ts';
import type { Session } from '../engine/link.ts';
import { ensureImageFor } from '../images/pull.ts';
import { LABELS } from '../labels.ts';
import type { ContainerPlan, Files, EngineContext } from '../specs/plan.ts';
import { allEnded, poll } from '../../../timing/waiting.ts';
import { assertNoGuestAt } from './guests.ts';
import { ensureNetwork } from './network.ts';

const NAME_TIMEOUT_MS = 60_000;

/** One cluster being worked on. */
export interface Job {
  session: Session;
  clock: Clock;
  cluster: ClusterSpec;
  work: Work;
}

/** Runs between a container's creation and its start, and returns further files for it. */
export type BeforeStart = (container: Docker.Container) => Promise<Files>;

export function engineContextOf({ installationId, settings, traits }: Session): EngineContext {
  return { installationId, settings: settings(), traits };
}

/** Files are written before every start, so a container that runs at the plan's revision is complete. */
export async function findCurrent(session: Session, plan: ContainerPlan): Promise<Docker.Container | undefined> {
  const found = await inspectOwn(session, plan.name);
  const current = found?.State.Status === 'running' && found.Config.Labels[LABELS.revision] === plan.revision;
  return current ? session.docker.getContainer(found.Id) : undefined;
}

/**
 * Starts a new container in place of any other of that name. All state is in volumes, so this one path serves a
 * first start, a restart and an upgrade, and nothing that a killed run left half done needs to be understood.
 */
export async function replace(job: Job, plan: ContainerPlan, beforeStart?: BeforeStart): Promise<Docker.Container> {
  const { session, cluster, work } = job;
  // The image comes first: without it, what runs must be left running.
  await ensureImageFor(session, plan.image, work);
  await allEnded([ensureNetwork(session, cluster), ...plan.volumes.map((volume) => ensureVolume(session, volume))]);

  // The name is taken, with nothing to inspect, while the engine still works on a killed run's request.
  const create = async (): Promise<Docker.Container | undefined> => {
    const old = await inspectOwn(session, plan.name);
    if (old?.State.Status === 'running') await stopContainer(session, old.Id);
    if (old) await removeContainer(session, old.Id);
    return session.docker.createContainer(plan.create).catch(tolerate(409));
  };
  const container = await poll(create, AbortSignal.any([work.signal, AbortSignal.timeout(NAME_TIMEOUT_MS)]), 200);
  await writeFiles(
    container,
    { ...plan.files, ...(await beforeStart?.(container)) },
    Number.parseInt(plan.create.User ?? '0'),
  );
  work.signal.throwIfAborted();
  await container.start().catch(async (error: unknown) => {
    await assertNoGuestAt(session, cluster, plan.address);
    throw error;
  });
  return container;
}
