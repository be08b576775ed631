import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { messageOf } from '../gke/errors.ts';
import type { Settings } from '../protocol/settings.ts';
import type { RuntimeChoice } from '../runtime/engine-monitor.ts';
import { EngineUnreachableError } from '../runtime/errors.ts';
import { childEnv } from './client-env.ts';
import { startHost, type Host } from './host.ts';
import { statusAfter, STOP_SIGNALS } from './signals.ts';
import { storedSettings } from './stored-settings.ts';
import { furnish, sweep, takeWorkspace, type Workspace } from './workspace.ts';

/** As a shell has them. */
const STATUS = { notRunnable: 126, notFound: 127 };

export interface RunOptions {
  /** The user's, whose settings are used and whose records are not. */
  dataDir: string;
  runtime: RuntimeChoice;
  project?: string;
}

/** The lowest that is free, so that a later run finds what a killed one left. */
function freeWorkspace(dataDir: string, slot = 1): Workspace {
  return takeWorkspace(dataDir, `run-${slot}`) ?? freeWorkspace(dataDir, slot + 1);
}

async function runChild([program = '', ...args]: string[], env: NodeJS.ProcessEnv): Promise<number> {
  const child = spawn(program, args, { env, stdio: 'inherit' });
  for (const signal of STOP_SIGNALS) {
    // A terminal sends Ctrl+C to the command too, and Terraform takes a second one as an order to drop everything.
    process.on(signal, () => (signal === 'SIGINT' && process.stdin.isTTY) || child.kill(signal));
  }
  try {
    const [code, signal] = (await once(child, 'exit')) as [number | null, NodeJS.Signals];
    return code ?? statusAfter(signal);
  } catch (error) {
    const missing = (error as NodeJS.ErrnoException).code === 'ENOENT';
    console.error(`drydock: ${program} ${missing ? 'was not found' : `could not be run: ${messageOf(error)}`}.`);
    return missing ? STATUS.notFound : STATUS.notRunnable;
  }
}

/** An engine that does not answer matters only if it holds clusters of this run. */
async function clear(workspace: Workspace, settings: Settings, runtime: RuntimeChoice, used = false): Promise<void> {
  if (runtime === 'api-only') return rmSync(workspace.folder, { recursive: true, force: true });
  await sweep(workspace, settings).catch((error: unknown) => {
    if (!used && error instanceof EngineUnreachableError) return;
    console.error(`drydock: throwaway clusters may be left: ${messageOf(error)} "drydock prune" removes them.`);
  });
}

/** Runs a command against an emulator of its own, removes all that it made, and resolves to the command's status. */
export async function runThrowaway(command: string[], { dataDir, runtime, project }: RunOptions): Promise<number> {
  // From here on no signal ends this process, which has to clean up first.
  let early: NodeJS.Signals | undefined;
  for (const signal of STOP_SIGNALS) process.on(signal, () => (early ??= signal));
  const settings = await storedSettings(dataDir);
  const workspace = freeWorkspace(dataDir);
  const { folder } = workspace;
  let host: Host | undefined;
  try {
    await clear(workspace, settings, runtime);
    furnish(workspace, settings);
    host = await startHost({ dataDir: folder, port: 0, runtime });
    if (early) return statusAfter(early);
    const env = childEnv({ endpoint: host.endpoint, token: host.token, dataDir: folder, project });
    return await runChild(command, { ...env, DRYDOCK_DATA_DIR: folder });
  } finally {
    const used = Boolean(host?.manager.context.store.clusters.onRuntime('docker').length);
    await host?.close();
    await clear(workspace, settings, runtime, used);
    workspace.release();
  }
}
