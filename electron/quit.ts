import { app, powerMonitor, type BrowserWindow } from 'electron';
import { messageOf } from '../core/gke/errors.ts';
import type { ClusterKey } from '../core/gke/names.ts';
import { STOP_SIGNALS } from '../core/host/signals.ts';
import type { AppClient } from '../core/protocol/client.ts';
import { ask } from './ask.ts';
import { quitQuestion, runningClusters, stopFailureQuestion } from './questions.ts';
import { mainWindow, sendCommand } from './window.ts';

async function stop(client: AppClient, cluster: ClusterKey): Promise<void> {
  const { name } = await client.actOnCluster(cluster, '/stop', {});
  const { error } = await client.ended(name);
  if (error) throw new Error(error);
}

/** Asks about the clusters that would keep running. Resolves to whether the app may quit. */
export async function confirmQuit(client: AppClient, ownsEmulator: boolean): Promise<boolean> {
  // An emulator that does not answer must not hold the app open.
  const running = runningClusters(await client.read('/clusters').catch(() => []));
  if (running.length === 0) return true;
  const answer = await ask(quitQuestion(running, ownsEmulator));
  if (answer !== 'stop') return answer === 'quit';

  sendCommand({ show: 'clusters' });
  const failures: string[] = [];
  await Promise.all(
    running.map((cluster) =>
      stop(client, cluster).catch((error: unknown) => failures.push(`${cluster.name}: ${messageOf(error)}`)),
    ),
  );
  return failures.length === 0 || (await ask(stopFailureQuestion(failures))) === 'quit';
}

export interface QuitSteps {
  confirm(): Promise<boolean>;
  cleanUp(): Promise<void>;
}

/** Sends every way of quitting through the same steps. Call once the app is ready, before any window opens. */
export function guardQuit(steps: QuitSteps): void {
  let phase: 'open' | 'asking' | 'leaving' = 'open';

  function leave(): void {
    phase = 'leaving';
    app.quit();
  }

  app.on('before-quit', (event) => {
    if (phase === 'leaving') return;
    event.preventDefault();
    if (phase === 'asking') return mainWindow()?.show();
    phase = 'asking';
    steps.confirm().then((confirmed) => (confirmed ? setImmediate(leave) : (phase = 'open')), leave);
  });
  app.once('will-quit', (event) => {
    event.preventDefault();
    void steps
      .cleanUp()
      .catch((error: unknown) => console.error('The emulator did not close cleanly:', error))
      .then(() => app.exit());
  });

  // On macOS an app outlives its window. Elsewhere closing it quits, and Cancel must leave it open.
  app.on('window-all-closed', () => {});
  app.on('browser-window-created', (_event, window: BrowserWindow) => {
    window.on('session-end', leave);
    window.on('close', (event) => {
      if (phase === 'leaving' || process.platform === 'darwin') return;
      event.preventDefault();
      app.quit();
    });
  });

  // Nobody is there to answer a question.
  for (const signal of STOP_SIGNALS) process.on(signal, leave);
  if (process.platform === 'darwin') powerMonitor.on('shutdown', leave);
}
