import { randomBytes, randomInt } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { isPortFree } from '../../core/runtime/docker/ports.ts';

export type RuntimeChoice = 'auto' | 'docker' | 'api-only';

/** Chromium refuses to run its sandbox as root. */
export const ELECTRON_FLAGS = process.getuid?.() === 0 ? ['--no-sandbox'] : [];

export function electronPath(): string {
  // Under Node the package's export is its executable's path, and asking for it may start a download.
  return process.env.DRYDOCK_ELECTRON ?? createRequire(import.meta.url)('electron');
}

/** Below the range from which the system serves port 0, or Electron's own debugging ports could take it first. */
export async function freePort(): Promise<number> {
  const port = randomInt(11_000, 20_000);
  return (await isPortFree(port)) ? port : freePort();
}

export type Profile = Awaited<ReturnType<typeof createProfile>>;

/** A user who has never run Drydock: a home, a data folder, a kubeconfig and a port of their own. */
export async function createProfile(runtime: RuntimeChoice) {
  const home = mkdtempSync(join(tmpdir(), 'drydock-'));
  const dataDir = join(home, 'data');
  const kubeconfig = join(home, 'kubeconfig');
  const port = await freePort();
  const token = randomBytes(24).toString('hex');
  const inherited = Object.entries(process.env).filter(([name]) => !/^(XDG_\w+_HOME|ELECTRON_RUN_AS_NODE)$/.test(name));
  const env = {
    DOCKER_CONFIG: join(homedir(), '.docker'),
    ...(Object.fromEntries(inherited) as Record<string, string>),
    HOME: home,
    KUBECONFIG: kubeconfig,
    DRYDOCK_DATA_DIR: dataDir,
    DRYDOCK_PORT: String(port),
    DRYDOCK_RUNTIME: runtime,
    DRYDOCK_TOKEN: token,
  };
  const remove = () => rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  return { home, dataDir, kubeconfig, port, token, endpoint: `http://127.0.0.1:${port}`, env, remove };
}
