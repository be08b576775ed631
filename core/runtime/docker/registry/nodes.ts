// How nodes come to the registry: it joins their network, and containerd takes it as a mirror of each host whose images it holds.
import { randomUUID } from 'node:crypto';
import type Docker from 'dockerode';
import { messageOf } from '../../../gke/errors.ts';
import { succeeds } from '../../../timing/waiting.ts';
import type { Placement } from '../../runtime.ts';
import { addressOf, macAddressFor } from '../addresses.ts';
import { writeFiles } from '../engine/archive.ts';
import { reasonOf, tolerate } from '../engine/failures.ts';
import { isRunning, listContainers } from '../engine/inventory.ts';
import type { Session } from '../engine/link.ts';
import { execute } from '../engine/output.ts';
import { LABELS, labelFilter } from '../labels.ts';
import type { Files } from '../specs/plan.ts';
import { registriesFile, type OwnMirror } from '../specs/registries.ts';
import { askGate } from './client.ts';
import { ensureRegistry, hasRegistry, registryName, sourceOf, type RunningRegistry } from './container.ts';
import { GATE_PORT, nodePath } from './contract.ts';
import { ADD_MIRROR, FORGET_IMAGES, TO_FORGET_DIR } from './node-scripts.ts';

/** A command line has a limit, and so has one argument. */
const WORDS_AT_ONCE = 200;

export interface OpenRegistry extends RunningRegistry {
  hosts: string[];
}

interface Node {
  container: Docker.Container;
  name: string;
  cluster: string;
}

/** Starts the registry if need be, and tells it who may pull what. */
export function openRegistry(session: Session): Promise<OpenRegistry> {
  return session.turns.take('registry', async () => {
    const running = await ensureRegistry(session);
    return { ...running, hosts: await askGate<string[]>(running, 'PUT', '/rules', await sourceOf(session).rules()) };
  });
}

function joinNetwork(session: Session, registry: OpenRegistry, cluster: string): Promise<Placement> {
  const { docker, installationId } = session;
  return session.once(`registry in ${cluster}`, async () => {
    const [network] = await docker.listNetworks({ filters: labelFilter(installationId, { cluster }) });
    if (!network) throw new Error('The cluster has no network.');
    const placement = { endpoint: '', subnet: network.IPAM?.Config?.[0]?.Subnet };
    if (registry.networks.has(network.Name)) return placement;
    const address = addressOf(placement, 'registry');
    const EndpointConfig = { IPAMConfig: { IPv4Address: address }, MacAddress: macAddressFor(address) };
    try {
      await docker.getNetwork(network.Id).connect({ Container: registry.id, EndpointConfig });
    } catch (error) {
      const { NetworkSettings } = await docker.getContainer(registry.id).inspect();
      if (!NetworkSettings.Networks[network.Name]?.IPAddress) {
        throw new Error(`The registry cannot take ${address} on the network ${network.Name}: ${reasonOf(error)}`, {
          cause: error,
        });
      }
    }
    registry.networks.add(network.Name);
    return placement;
  });
}

/** A network that the registry is on cannot be removed or made anew. */
export async function leaveNetwork(session: Session, cluster: string): Promise<void> {
  const { docker, installationId } = session;
  if (!(await hasRegistry(session))) return;
  for (const { Id } of await docker.listNetworks({ filters: labelFilter(installationId, { cluster }) })) {
    // Engines differ in how they say that it was not there.
    await succeeds(docker.getNetwork(Id).disconnect({ Container: registryName(session), Force: true }));
  }
}

async function mirrorFor(session: Session, registry: OpenRegistry, node: Node): Promise<[OwnMirror, Files]> {
  const placement = await joinNetwork(session, registry, node.cluster);
  const url = `http://${addressOf(placement, 'registry')}:${GATE_PORT}${nodePath(registry.key, node.name)}`;
  const mirror = { url, hosts: registry.hosts };
  return [mirror, registriesFile(session.settings(), placement, mirror)];
}

async function tellNode(session: Session, registry: OpenRegistry, node: Node): Promise<void> {
  const { container } = node;
  try {
    const [{ url, hosts }, files] = await mirrorFor(session, registry, node);
    if (session.mirrored.get(container.id) === hosts.join()) return;
    await writeFiles(container, files);
    await execute(container, ['sh', '-c', ADD_MIRROR, 'add-mirror', url, ...hosts]);
    session.mirrored.set(container.id, hosts.join());
  } catch (error) {
    // One that went down meanwhile is told at its next start.
    if (await isRunning(container)) throw error;
  }
}

function tellInTurn(session: Session, registry: OpenRegistry, node: Node): Promise<void> {
  return session.turns.take(`mirrors of ${node.name}`, () => tellNode(session, registry, node));
}

async function nodesOf(session: Session): Promise<(Node & { runs: boolean })[]> {
  return (await listContainers(session, { role: 'node' })).map(({ Id, Labels, State }) => ({
    container: session.docker.getContainer(Id),
    name: Labels[LABELS.node] ?? '',
    cluster: Labels[LABELS.cluster] ?? '',
    runs: State === 'running',
  }));
}

/** Starts the registry if need be, and brings it and every running node up to date. */
export async function serveNodes(session: Session): Promise<OpenRegistry> {
  const registry = await openRegistry(session);
  const running = (await nodesOf(session)).filter(({ runs }) => runs);
  await Promise.all(running.map((node) => tellInTurn(session, registry, node)));
  return registry;
}

/** A node is of use without the registry, so a fault of that is only told. */
async function ifInUse<T>(
  session: Session,
  warn: (message: string) => void,
  task: (registry: OpenRegistry) => Promise<T>,
): Promise<T | undefined> {
  if (!(await hasRegistry(session))) return undefined;
  return openRegistry(session)
    .then(task)
    .catch((error: unknown) => {
      warn(`Nodes cannot pull the images that you loaded or pushed. ${messageOf(error)}`);
      return undefined;
    });
}

/** For a node that is about to start. */
export function mirrorFiles(session: Session, node: Node, warn: (message: string) => void): Promise<Files | undefined> {
  return ifInUse(session, warn, async (registry) => {
    const [{ hosts }, files] = await mirrorFor(session, registry, node);
    session.mirrored.set(node.container.id, hosts.join());
    return files;
  });
}

/** For a node that runs. `rewritten` says that it has just been given the files of its plan, which know no registry. */
export async function serveNode(
  session: Session,
  node: Node,
  { rewritten, warn }: { rewritten: boolean; warn: (message: string) => void },
): Promise<void> {
  if (rewritten) session.mirrored.delete(node.container.id);
  await ifInUse(session, warn, (registry) => tellInTurn(session, registry, node));
}

/** Makes every node drop its copy of these images, which are given by their full names or their digests. */
export async function forgetOnNodes(session: Session, words: string[]): Promise<void> {
  if (words.length === 0) return;
  const forget = async (container: Docker.Container): Promise<void> => {
    for (let start = 0; start < words.length; start += WORDS_AT_ONCE) {
      await execute(container, ['sh', '-c', FORGET_IMAGES, 'forget', ...words.slice(start, start + WORDS_AT_ONCE)]);
    }
  };
  const told = (await nodesOf(session)).map(async ({ container, runs }) => {
    if (runs && (await succeeds(forget(container)))) return;
    // It is down, or so new that containerd does not answer yet.
    await writeFiles(container, { [`${TO_FORGET_DIR}/${randomUUID()}`]: `${words.join('\n')}\n` }).catch(
      tolerate(404, 409),
    );
  });
  await Promise.all(told);
}
