import { Readable } from 'node:stream';
import type Docker from 'dockerode';
import type { DiskContent, DiskFolders } from '../../disk-folders.ts';
import { withHelper } from '../engine/helper.ts';
import { listContainers, listVolumes, stopContainer } from '../engine/inventory.ts';
import type { EngineLink, Session } from '../engine/link.ts';
import { execute, readLog } from '../engine/output.ts';
import { AGENT_IMAGE } from '../image-names.ts';
import { ensureImage } from '../images/pull.ts';
import { frugally } from '../images/transfer.ts';
import { LABELS } from '../labels.ts';
import { DISKS_DIR, type VolumePlan } from '../specs/plan.ts';
import { whileFrozen } from './freeze.ts';

const INCOMING = `${DISKS_DIR}/_incoming`;
/** A tar ends with two empty blocks. */
const TRAILER = Buffer.alloc(1024);

function pathOf(folder: string): string {
  if (!/^[a-z0-9][a-z0-9.-]*$/.test(folder)) throw new Error(`"${folder}" is not a disk name.`);
  return `${DISKS_DIR}/${folder}`;
}

async function volumeOf(session: Session, clusterId: string): Promise<VolumePlan | undefined> {
  const volumes = await listVolumes(session, { cluster: clusterId });
  const found = volumes.find(({ name, labels }) => name.endsWith('-disks') && !labels[LABELS.node]);
  return found && { name: found.name, labels: found.labels, path: DISKS_DIR };
}

/** The engine locks a container for as long as it copies, so that is never one of the cluster's own. */
async function withVolume<T>(
  session: Session,
  clusterId: string,
  script: string | undefined,
  task: (helper: Docker.Container) => Promise<T>,
): Promise<T> {
  const [volume, [server]] = await Promise.all([
    volumeOf(session, clusterId),
    listContainers(session, { cluster: clusterId, role: 'control-plane' }),
  ]);
  if (!volume) throw new Error("The engine no longer has the volume with the cluster's disks.");
  const image = server?.ImageID ?? session.settings().wardenImage ?? AGENT_IMAGE;
  if (!server) await ensureImage(session, image, () => undefined);
  return withHelper(session, { image, script, volumes: [volume] }, ({ id }) => task(session.patient.getContainer(id)));
}

/** Works on a stopped cluster too. */
function runInHelper(session: Session, clusterId: string, script: string): Promise<string> {
  return withVolume(session, clusterId, script, async (helper) => {
    await helper.start();
    const { StatusCode }: { StatusCode: number } = await helper.wait();
    const output = await readLog(helper);
    if (StatusCode !== 0) throw new Error(output);
    return output;
  });
}

async function run(session: Session, clusterId: string, script: string): Promise<void> {
  const [server] = await listContainers(session, { cluster: clusterId, role: 'control-plane' });
  if (server?.State === 'running') await execute(session.patient.getContainer(server.Id), ['sh', '-c', script]);
  else await runInHelper(session, clusterId, script);
}

async function list(session: Session, clusterId: string): Promise<string[]> {
  if (!(await volumeOf(session, clusterId))) return [];
  const names = (await runInHelper(session, clusterId, `ls -1 ${DISKS_DIR}`)).split('\n');
  return names.filter((name) => name && !name.startsWith('_'));
}

async function* whole(content: DiskContent): AsyncGenerator<Buffer> {
  let tail: Buffer = Buffer.alloc(0);
  let length = 0;
  for await (const chunk of frugally(content)) {
    tail = (chunk.length < TRAILER.length ? Buffer.concat([tail, chunk]) : chunk).subarray(-TRAILER.length);
    length += chunk.length;
    yield chunk;
  }
  if (length % 512 !== 0 || !tail.equals(TRAILER)) throw new Error("The disk's content was cut short.");
}

async function unpack(helper: Docker.Container, path: string, content: DiskContent): Promise<void> {
  const failed = new AbortController();
  const source = Readable.from(whole(content), { objectMode: false }).on('error', (error) => failed.abort(error));
  try {
    await helper.putArchive(source, { path, copyUIDGID: false, abortSignal: failed.signal } as { path: string });
  } catch (error) {
    throw failed.signal.reason ?? error;
  } finally {
    source.destroy();
  }
  failed.signal.throwIfAborted();
}

async function write(session: Session, clusterId: string, folder: string, content?: DiskContent): Promise<void> {
  const path = pathOf(folder);
  // Only root can write to it, as to a new persistent disk.
  if (!content) return run(session, clusterId, `rm -rf ${path} && mkdir -m 0755 ${path}`);
  const staging = `${INCOMING}/${session.id}/${folder}`;
  const abandoned = `find ${INCOMING} -mindepth 1 -maxdepth 1 ! -name ${session.id} -exec rm -rf {} +`;
  await run(session, clusterId, `rm -rf ${staging} && mkdir -p ${staging} && ${abandoned}`);
  try {
    await withVolume(session, clusterId, undefined, (helper) => unpack(helper, staging, content));
    await run(session, clusterId, `rm -rf ${path} && mv ${staging}/* ${path} && rmdir ${staging}`);
  } catch (error) {
    await run(session, clusterId, `rm -rf ${staging}`).catch(() => undefined);
    throw error;
  }
}

function read<T>(
  session: Session,
  clusterId: string,
  folder: string,
  consume: (content: DiskContent) => Promise<T>,
): Promise<T> {
  const path = pathOf(folder);
  return withVolume(session, clusterId, undefined, (helper) =>
    whileFrozen(session, clusterId, folder, async () => {
      const archive = (await helper.getArchive({ path })) as Readable;
      return consume(whole(archive)).finally(() => archive.destroy());
    }),
  );
}

async function remove(session: Session, clusterId: string, folder: string): Promise<void> {
  if (await volumeOf(session, clusterId)) await run(session, clusterId, `rm -rf ${pathOf(folder)}`);
}

async function haltWriters(session: Session, clusterId: string): Promise<void> {
  const nodes = await listContainers(session, { cluster: clusterId, role: 'node' });
  await Promise.all(nodes.map(({ Id }) => stopContainer(session, Id, 0)));
}

export function diskFolders(link: EngineLink): DiskFolders {
  return {
    list: (...args) => link.use((session) => list(session, ...args)),
    write: (...args) => link.use((session) => write(session, ...args)),
    read: (...args) => link.use((session) => read(session, ...args)),
    remove: (...args) => link.use((session) => remove(session, ...args)),
    haltWriters: (...args) => link.use((session) => haltWriters(session, ...args)),
  };
}
