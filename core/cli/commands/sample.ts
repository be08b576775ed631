import type { Command } from 'commander';
import { dollars } from '../../gke/wording.ts';
import { API_ONLY_NOTICE } from '../../protocol/engine.ts';
import { MODE_NAMES, timeLeftText, type SampleView } from '../../protocol/sample.ts';
import { poll } from '../../timing/waiting.ts';
import { withClient, type Client } from '../client.ts';
import { confirmDeletion } from '../confirm.ts';
import { withDataDir, withOutput, type DataDirOption, type OutputOption } from '../options.ts';
import { print, showProgress, table } from '../print.ts';

type Options = DataDirOption & OutputOption & { yes?: boolean };

function progressOf({ download, sides }: SampleView): string {
  if (!download) return sides.map(({ mode, status }) => `${MODE_NAMES[mode]}: ${status}`).join(' | ');
  return `${timeLeftText(download)}. Downloading ${download.position} of ${download.count}, ${download.image}`;
}

function describe({ state, error, sides, bucket, object }: SampleView): string {
  if (state === 'absent') return 'The sample is not here. "drydock sample start" makes it.';
  const rows = sides.map(({ mode, key, cost, url, status }) => [
    MODE_NAMES[mode],
    key.name,
    `${dollars(cost.reduce((sum, { monthly }) => sum + monthly, 0))} a month`,
    url ?? status,
  ]);
  const isServing = sides.some(({ url }) => url);
  const last = error ?? (isServing && `Each page reads gs://${bucket}/${object} as its pod's own identity.`);
  return [table(['MODE', 'CLUSTER', 'ON GKE', 'PAGE'], rows), ...(last ? [last] : [])].join('\n');
}

async function carryOut(client: Client, path: '/sample/start' | '/sample/remove'): Promise<SampleView> {
  const { state: task } = await client.act(path, {});
  const ended = async (): Promise<SampleView | false> => {
    const view = await client.read('/sample');
    showProgress(progressOf(view));
    return !['starting', 'removing'].includes(view.state) && view;
  };
  const view = await poll(ended, new AbortController().signal, 250).finally(() => showProgress(''));
  if (view.error) throw new Error(view.error);
  if (view.state === (task === 'starting' ? 'absent' : 'made')) {
    throw new Error(`The sample was ${task === 'starting' ? 'removed' : 'started again'} meanwhile.`);
  }
  return view;
}

async function start(client: Client, options: Options): Promise<void> {
  if (client.host.owned) {
    throw new Error(
      'The sample reads a bucket that Drydock serves, and Drydock is not running. Start the app, or "drydock serve".',
    );
  }
  print(options, await carryOut(client, '/sample/start'), describe);
  if ((await client.read('/status')).runtime === 'api-only') console.error(`Drydock is ${API_ONLY_NOTICE}`);
}

async function remove(client: Client, options: Options): Promise<void> {
  await confirmDeletion("Delete the sample's two clusters, with any workloads of yours on them?", options.yes);
  print(options, await carryOut(client, '/sample/remove'), () => 'Removed the sample.');
}

export function register(program: Command): void {
  const sample = program.command('sample').description('run a small application on Autopilot and on Standard');
  const command = (name: string, summary: string, act: typeof start): Command =>
    withOutput(withDataDir(sample.command(name)))
      .description(summary)
      .action((options: Options) => withClient(options, (client) => act(client, options)));
  command('start', 'make whatever it lacks, and print its pages and costs', start);
  command('show', 'print its pages and costs', async (client, options) =>
    print(options, await client.read('/sample'), describe),
  );
  command('remove', 'delete its clusters and its bucket', remove).option('-y, --yes', 'do not ask on a terminal');
}
