// The registry is one container and one volume for the installation. Until its first use there is neither.
import { createHash } from 'node:crypto';
import type Docker from 'dockerode';
import { poll } from '../../../timing/waiting.ts';
import type { RegistrySource } from '../../registry.ts';
import { writeFiles } from '../engine/archive.ts';
import { reasonOf, tolerate } from '../engine/failures.ts';
import { withContainer } from '../engine/helper.ts';
import { ensureVolume, inspectOwn, removeContainer } from '../engine/inventory.ts';
import type { Session } from '../engine/link.ts';
import { readLog } from '../engine/output.ts';
import { AGENT_IMAGE, REGISTRY_PROGRAM } from '../image-names.ts';
import { ensureImage } from '../images/pull.ts';
import { installationPrefix, LABELS, labelsOf } from '../labels.ts';
import { isPortFree, PORT_TAKEN, PORTS } from '../ports.ts';
import { digestOf, mountsOf, type VolumePlan } from '../specs/plan.ts';
import { callGate, type GateAccess } from './client.ts';
import { GATE_DIR, GATE_PORT, type GateConfig } from './contract.ts';

const PORT_ATTEMPTS = 50;
const PORT_LABEL = 'drydock.port';
const START_TIMEOUT_MS = 120_000;
const [SCRIPT, CONFIG] = [`${GATE_DIR}/gate.cjs`, `${GATE_DIR}/gate.json`];

export interface RunningRegistry extends GateAccess {
  id: string;
  /** The clusters' networks that it has joined, among others. */
  networks: Set<string>;
}

export function sourceOf({ registry }: Session): RegistrySource {
  if (!registry) throw new Error('This connection to the engine cannot run the registry.');
  return registry;
}

export function registryName({ installationId }: Session): string {
  return `${installationPrefix(installationId)}-registry`;
}

function volumeOf(session: Session): VolumePlan {
  const labels = labelsOf(session.installationId, { role: 'registry' });
  return { name: registryName(session), path: '/var/lib/registry', labels };
}

export async function hasRegistry(session: Session): Promise<boolean> {
  return Boolean(await session.docker.getVolume(registryName(session)).inspect().catch(tolerate(404)));
}

function inspect(session: Session): Promise<Docker.ContainerInspectInfo | undefined> {
  return inspectOwn(session, registryName(session));
}

/** The port is in image names and logins, so each start comes to the same one unless it is taken. */
function portsFor({ installationId }: Session, found: Docker.ContainerInspectInfo | undefined): number[] {
  const { first, count } = PORTS.registry;
  const start = createHash('sha256').update(installationId).digest().readUInt16BE();
  const ports = Array.from({ length: PORT_ATTEMPTS }, (_, step) => first + ((start + step) % count));
  return found ? [Number(found.Config.Labels[PORT_LABEL]), ...ports] : ports;
}

/** Not `localhost`, at whose IPv6 address another user could listen for the password. */
function addressAt(port: number | undefined): string {
  return `127.0.0.1:${port}`;
}

/** Starts nothing. */
export async function registryAddress(session: Session): Promise<string> {
  return addressAt(portsFor(session, await inspect(session))[0]);
}

interface Makings {
  image: string;
  script: string;
  key: string;
}

async function create(session: Session, makings: Makings, port: number): Promise<Docker.Container> {
  const volume = volumeOf(session);
  const exposed = `${GATE_PORT}/tcp`;
  const container = await session.docker.createContainer({
    name: volume.name,
    Image: makings.image,
    Labels: { ...volume.labels, [LABELS.revision]: revisionOf(makings), [PORT_LABEL]: String(port) },
    User: '0:0',
    Cmd: ['node', SCRIPT, CONFIG],
    ExposedPorts: { [exposed]: {} },
    HostConfig: {
      Init: true,
      RestartPolicy: { Name: 'unless-stopped' },
      LogConfig: { Type: 'json-file', Config: { 'max-size': '5m' } },
      // The port is published through this network, so it stays up while clusters' networks come and go.
      NetworkMode: 'bridge',
      Mounts: mountsOf([volume]),
      CapDrop: ['ALL'],
      SecurityOpt: ['no-new-privileges'],
      // It is on every cluster's network, and must be no road from one to another.
      Sysctls: { 'net.ipv4.ip_forward': '0' },
      PortBindings: { [exposed]: [{ HostIp: '127.0.0.1', HostPort: String(port) }] },
    },
  });
  const config: GateConfig = {
    key: makings.key,
    address: addressAt(port),
    host: '0.0.0.0',
    port: GATE_PORT,
    program: `${GATE_DIR}/registry`,
    storage: volume.path,
    scratch: GATE_DIR,
  };
  await writeFiles(container, { [SCRIPT]: makings.script, [CONFIG]: JSON.stringify(config) });
  // Distribution's program is static, so it runs beside the gate in Node's image.
  const { image, path } = REGISTRY_PROGRAM;
  await withContainer(session, { Image: image }, async ({ id }) => {
    const archive = await session.patient.getContainer(id).getArchive({ path });
    await session.patient.getContainer(container.id).putArchive(archive, { path: GATE_DIR });
  });
  return container;
}

function revisionOf(makings: Makings): string {
  return digestOf([makings, REGISTRY_PROGRAM]);
}

/** All state is in the volume, so this serves a first start, an upgrade and whatever a killed run left. */
async function replace(session: Session, makings: Makings, old?: Docker.ContainerInspectInfo): Promise<void> {
  for (const image of [makings.image, REGISTRY_PROGRAM.image]) await ensureImage(session, image, () => undefined);
  await ensureVolume(session, volumeOf(session));
  if (old) await removeContainer(session, old.Id);
  for (const [index, port] of portsFor(session, old).entries()) {
    // An engine in a virtual machine lets go of the old container's port only a moment later.
    if (!(index === 0 && old?.State.Running) && !(await isPortFree(port))) continue;
    const container = await create(session, makings, port);
    try {
      await container.start();
      return;
    } catch (error) {
      if (!PORT_TAKEN.test(reasonOf(error))) throw error;
      await removeContainer(session, container.id);
    }
  }
  const { first, count } = PORTS.registry;
  throw new Error(`The registry found no free port from ${first} to ${first + count - 1}.`);
}

/** Resolves once it answers. Two of these must not run at once. */
export async function ensureRegistry(session: Session): Promise<RunningRegistry> {
  const image = session.settings().wardenImage ?? AGENT_IMAGE;
  const source = sourceOf(session);
  const makings = { image, script: await source.script(), key: source.key() };
  let found = await inspect(session);
  if (found?.State.Status !== 'running' || found.Config.Labels[LABELS.revision] !== revisionOf(makings)) {
    await replace(session, makings, found);
    found = await inspect(session);
  }
  if (!found) throw new Error("The registry's container was removed as it started.");
  const { Id: id, RestartCount, NetworkSettings } = found;
  const gate = { address: addressAt(portsFor(session, found)[0]), key: makings.key };

  const deadline = AbortSignal.timeout(START_TIMEOUT_MS);
  const answers = async (): Promise<boolean> => {
    if (await callGate(gate, '/v2/', { method: 'HEAD', signal: deadline }).catch(() => undefined)) return true;
    const container = session.docker.getContainer(id);
    const now = await container.inspect();
    if (now.State.Status === 'running' && now.RestartCount === RestartCount && !deadline.aborted) return false;
    throw new Error(`The registry does not answer at ${gate.address}. ${await readLog(container, 10)}`.trim());
  };
  await poll(answers, session.ended, 100);
  return { ...gate, id, networks: new Set(Object.keys(NetworkSettings.Networks)) };
}
