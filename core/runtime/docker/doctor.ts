import { readFile } from 'node:fs/promises';
import { GIB } from '../../gke/quantity.ts';
import type { Check, EngineStatus } from '../../protocol/engine.ts';
import { freeSubnet, noSubnetLeft, usedRanges } from './cluster/placement.ts';
import type { EngineTraits } from './engine/dial.ts';
import { DISK_FIX, freePortAdvice, reasonOf } from './engine/failures.ts';
import { withHelper } from './engine/helper.ts';
import type { EngineLink, Session } from './engine/link.ts';
import { readLog } from './engine/output.ts';
import { listImages } from './images/cache.ts';
import { presentK3sImage } from './images/pull.ts';
import { isPortFree } from './ports.ts';

type Finding = Omit<Check, 'name'>;

/** What the engine's kernel and disk offer. On macOS and Windows they are a VM's, so only a container can tell. */
export interface Kernel {
  controllers: string[];
  inotify: { instances: number; watches: number };
  freeBytes: number;
}

const CONTROLLERS = ['cpu', 'cpuset', 'memory', 'pids'];
const INOTIFY = { instances: 512, watches: 524_288 };
const INOTIFY_DIR = '/proc/sys/fs/inotify';
const LOW_DISK_BYTES = 5 * GIB;
const FULL_DISK_BYTES = GIB;

const KERNEL_SCRIPT = `
cat ${INOTIFY_DIR}/max_user_instances ${INOTIFY_DIR}/max_user_watches
df -Pk / | awk 'NR == 2 { print $4 }'
cat /sys/fs/cgroup/cgroup.controllers 2>/dev/null || awk '$4 == 1 { print $1 }' /proc/cgroups`;

const NO_ENGINE: Finding = { status: 'skipped', detail: 'Needs a container engine.' };
const NO_IMAGE: Finding = { status: 'skipped', detail: 'Needs a k3s image.', fix: 'Run `drydock images prepare`.' };

async function readKernel(session: Session): Promise<Kernel | undefined> {
  const image = await presentK3sImage(session);
  if (!image) return undefined;
  const output = await withHelper(session, { image, script: KERNEL_SCRIPT }, async (container) => {
    await container.start();
    await container.wait();
    return readLog(container);
  });
  const [, instances, watches, freeKib, controllers = ''] = /^(\d+)\s+(\d+)\s+(\d+)\s*(.*)$/s.exec(output) ?? [];
  if (!freeKib) throw new Error(`A container of ${image} could not look at the engine: ${output}`);
  const inotify = { instances: Number(instances), watches: Number(watches) };
  return { inotify, freeBytes: Number(freeKib) * 1024, controllers: controllers.split(/\s+/) };
}

function checkEngine(status: EngineStatus): Finding {
  if (!status.reachable) return { status: 'failed', detail: status.problem, fix: status.fix };
  const { product, version, host, cpus, memoryBytes } = status;
  const detail = `${product} ${version} at ${host}, with ${cpus} CPUs and ${(memoryBytes / GIB).toFixed(1)} GiB.`;
  if (/^(unix:|npipe:|(\w+:\/\/)?(127\.|localhost\b))/.test(host)) return { status: 'ok', detail };
  const fix = "Clusters listen on the engine's own 127.0.0.1. Use an engine on this machine.";
  return { status: 'warning', detail, fix };
}

export function checkCgroups({ controllers }: Kernel, { cgroupV2, rootless }: EngineTraits): Finding {
  if (rootless && !cgroupV2) {
    const fix = 'Boot with `systemd.unified_cgroup_hierarchy=1`, or use an engine that runs as root.';
    return { status: 'failed', detail: 'A rootless engine needs cgroup v2 to run nodes.', fix };
  }
  const missing = CONTROLLERS.filter((name) => !controllers.includes(name));
  if (missing.length === 0)
    return { status: 'ok', detail: `cgroup v${cgroupV2 ? 2 : 1}, with every controller needed.` };
  const fix = rootless
    ? 'Put `[Service]` and `Delegate=cpu cpuset io memory pids` in /etc/systemd/system/user@.service.d/delegate.conf, then reboot.'
    : `Add \`${missing.map((name) => `cgroup_enable=${name}`).join(' ')}\` to the kernel's command line, then reboot.`;
  return { status: 'failed', detail: `Containers lack these cgroup controllers: ${missing.join(', ')}.`, fix };
}

export function checkInotify({ instances, watches }: Kernel['inotify']): Finding {
  const detail = `${instances} instances and ${watches} watches, shared by all nodes.`;
  const raised = [
    ...(instances < INOTIFY.instances ? [`fs.inotify.max_user_instances=${INOTIFY.instances}`] : []),
    ...(watches < INOTIFY.watches ? [`fs.inotify.max_user_watches=${INOTIFY.watches}`] : []),
  ];
  if (raised.length === 0) return { status: 'ok', detail };
  const fix = `Run \`sudo sysctl ${raised.join(' ')}\` where the engine runs, and add the same to /etc/sysctl.conf.`;
  return { status: 'warning', detail: `${detail} Larger clusters fail with "too many open files".`, fix };
}

async function checkOwnInotify(): Promise<Finding> {
  const read = async (name: string): Promise<number> => Number(await readFile(`${INOTIFY_DIR}/${name}`, 'utf8'));
  return checkInotify({ instances: await read('max_user_instances'), watches: await read('max_user_watches') });
}

export function checkDisk({ freeBytes }: Kernel): Finding {
  const detail = `${(freeBytes / GIB).toFixed(1)} GiB free on the engine's disk.`;
  if (freeBytes >= LOW_DISK_BYTES) return { status: 'ok', detail };
  return { status: freeBytes < FULL_DISK_BYTES ? 'failed' : 'warning', detail, fix: DISK_FIX };
}

async function checkPort(port: number | undefined): Promise<Finding> {
  if (port === undefined) return { status: 'ok', detail: 'The emulator holds its port.' };
  if (await isPortFree(port)) return { status: 'ok', detail: `Port ${port} is free for the emulator.` };
  const fix = `${freePortAdvice(port)}, or use \`drydock serve --port\`.`;
  return { status: 'failed', detail: `Port ${port} on 127.0.0.1 is taken.`, fix };
}

async function checkSubnets(session: Session): Promise<Finding> {
  const pool = session.settings().subnetPool;
  if (freeSubnet(pool, await usedRanges(session))) return { status: 'ok', detail: `${pool} has room for a cluster.` };
  const { problem, fix } = noSubnetLeft(pool);
  return { status: 'failed', detail: problem, fix };
}

async function checkImages(session: Session, minors: string[]): Promise<Finding> {
  const missing = (await listImages(session, minors)).filter(({ present }) => !present).map(({ name }) => name);
  if (missing.length === 0) return { status: 'ok', detail: `Kubernetes ${minors.join(', ')} works offline.` };
  return { status: 'warning', detail: `Not cached: ${missing.join(', ')}.`, fix: 'Run `drydock images prepare`.' };
}

export async function doctor(
  link: EngineLink,
  { minors, port }: { minors: string[]; port?: number },
): Promise<Check[]> {
  const status = await link.status();
  const onEngine = async (check: (session: Session) => Promise<Finding>): Promise<Finding> => {
    if (!status.reachable) return NO_ENGINE;
    return link.use(check).catch((error: unknown): Finding => ({ status: 'failed', detail: reasonOf(error) }));
  };
  const onKernel = (check: (kernel: Kernel, traits: EngineTraits) => Finding): Promise<Finding> =>
    onEngine(async (session) => {
      const kernel = await session.once('kernel', () => readKernel(session));
      return kernel ? check(kernel, session.traits) : NO_IMAGE;
    });
  const findings = {
    engine: Promise.resolve(checkEngine(status)),
    cgroups: onKernel(checkCgroups),
    // Where no container can look, this machine's own limits are the best guess.
    inotify: onKernel(({ inotify }) => checkInotify(inotify)).then((found) =>
      found.status === 'skipped' ? checkOwnInotify().catch(() => found) : found,
    ),
    disk: onKernel(checkDisk),
    ports: checkPort(port),
    subnets: onEngine(checkSubnets),
    images: onEngine((session) => checkImages(session, minors)),
  };
  return Promise.all(Object.entries(findings).map(async ([name, finding]) => ({ name, ...(await finding) })));
}
