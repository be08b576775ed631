import type Docker from 'dockerode';
import { minorOf } from '../../../gke/catalog/versions.ts';
import { messageOf } from '../../../gke/errors.ts';
import { AddressTakenError, DataLostError, PlacementError } from '../../errors.ts';
import { publishedPort } from '../addresses.ts';
import { readFile, writeFiles } from '../engine/archive.ts';
import { freePortAdvice, reasonOf } from '../engine/failures.ts';
import { removeContainer } from '../engine/inventory.ts';
import { execute } from '../engine/output.ts';
import { assertAddonsObtainable } from '../images/archives.ts';
import type { KubernetesApi } from '../../../kube/api.ts';
import { withApi } from '../../connect.ts';
import { endingWith } from '../../runtime.ts';
import { PORT_TAKEN } from '../ports.ts';
import {
  authorityFiles,
  planControlPlane,
  publishedPorts,
  SERVER_DIR,
  serverCaBundle,
} from '../specs/control-plane.ts';
import type { ContainerPlan } from '../specs/plan.ts';
import { planAgent } from '../specs/agent.ts';
import { poll, succeeds } from '../../../timing/waiting.ts';
import { findCurrent, replace, engineContextOf, type Job } from './containers.ts';
import { supervise } from './supervise.ts';
import { bootstrap } from './bootstrap.ts';

const SUBJECT = 'The control plane';
const SERVER_CA = `${SERVER_DIR}/tls/server-ca.crt`;
const ROTATION_DIR = '/etc/drydock/rotation';

/** Work on a control plane that is under way. */
export interface ControlPlaneWork {
  /** Resolves when the server's container runs, or the work has ended. */
  launched: Promise<void>;
  ready: Promise<unknown>;
}

interface Server {
  container: Docker.Container;
  /** The cluster had no data before this start. */
  isNew: boolean;
}

async function start(job: Job, plan: ContainerPlan): Promise<Server> {
  const { cluster, work } = job;
  work.report('Starting the control plane');
  let isNew = false;
  try {
    const container = await replace(job, plan, async (created) => {
      // Only before the first start: k3s refuses to run with authorities that are newer than its datastore's.
      isNew = (await readFile(created, SERVER_CA)) === undefined;
      if (isNew && cluster.hasData) {
        // Without the container, the user can put a backup in the volume's place.
        await removeContainer(job.session, created.id);
        throw new DataLostError();
      }
      return isNew ? authorityFiles(SERVER_DIR, cluster.credentials) : {};
    });
    return { container, isNew };
  } catch (error) {
    if (!PORT_TAKEN.test(reasonOf(error))) throw error;
    const named = publishedPorts(cluster.placement).find((each) => reasonOf(error).includes(`:${each}`));
    const port = named ?? publishedPort(cluster.placement);
    throw new PlacementError(
      'port',
      `The cluster's port ${port} on 127.0.0.1 is taken. ${freePortAdvice(port)}, then start the cluster again.`,
    );
  }
}

/** k3s stores the new authorities while it runs, and takes them into use at its next start. */
async function rotateAuthorities(job: Job, container: Docker.Container): Promise<void> {
  job.work.report("Replacing the cluster's certificate authorities");
  await writeFiles(container, authorityFiles(ROTATION_DIR, job.cluster.credentials));
  // Forced, because k3s otherwise takes only chains that lead to its present authorities, and so could never end one.
  const command = ['k3s', 'certificate', 'rotate-ca', '--path', ROTATION_DIR, '--force'];
  // It fails until the server is up, and the old credentials with which to ask the server are gone.
  await supervise(job, container, SUBJECT, (signal) => poll(() => succeeds(execute(container, command)), signal, 1000));
  // Without this file, k3s may keep its serving certificate, with the old signature or the old chain.
  await writeFiles(container, { [`${SERVER_DIR}/tls/dynamic-cert-regenerate`]: '' });
}

async function ensureServer(job: Job): Promise<Server> {
  const { session, cluster } = job;
  const plan = planControlPlane(cluster, engineContextOf(session));
  const running = await findCurrent(session, plan);
  const server = running ? { container: running, isNew: false } : await start(job, plan);
  if (server.isNew || (await readFile(server.container, SERVER_CA)) === serverCaBundle(cluster.credentials))
    return server;
  await rotateAuthorities(job, server.container);
  return start(job, plan);
}

async function bringUpServer(job: Job, api: KubernetesApi, onLaunched: () => void): Promise<void> {
  const { session, cluster, work } = job;
  const { container, isNew } = await ensureServer(job);
  onLaunched();
  await supervise(job, container, SUBJECT, async (signal) => {
    work.report('Waiting for the Kubernetes API');
    await Promise.all([
      bootstrap(api, cluster, signal),
      isNew && assertAddonsObtainable(session, minorOf(cluster.version)),
    ]);
  });
}

async function startAgent(job: Job, source: () => Promise<string>): Promise<Docker.Container> {
  const plan = planAgent(job.cluster, await source(), engineContextOf(job.session));
  return (await findCurrent(job.session, plan)) ?? replace(job, plan);
}

/** A taken address is mended by moving the agent, which takes the control plane's help. */
function doWithoutAgent(error: unknown): string {
  if (error instanceof AddressTakenError) throw error;
  return messageOf(error);
}

export function ensureControlPlane(
  job: Job,
  agentSource: () => Promise<string>,
  onLaunched: () => void,
): Promise<{ agentFailure?: string }> {
  const { cluster, clock, work } = job;
  return withApi(cluster, { clock, signal: work.signal }, async (api) => {
    // The first of the two to fail ends the other's wait, with the same error.
    const failed = new AbortController();
    const both = { ...job, work: endingWith(work, failed.signal) };
    const server = bringUpServer(both, api, onLaunched);
    const { isReady } = cluster.agent;
    let agentFailure: string | undefined;
    const started = startAgent(both, agentSource);
    const agent = isReady
      ? started.then((container) =>
          supervise(both, container, 'The cluster agent', (signal) => poll(() => isReady(api), signal), server),
        )
      : started.catch((error: unknown) => (agentFailure = doWithoutAgent(error)));
    await Promise.all([server, agent].map((part) => part.catch((error: unknown) => failed.abort(error))));
    failed.signal.throwIfAborted();
    return { agentFailure };
  });
}
