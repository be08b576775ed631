import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import type { Command } from 'commander';
import { messageOf } from '../../gke/errors.ts';
import { chosenPort } from '../../host/options.ts';
import { statusAfter, STOP_SIGNALS } from '../../host/signals.ts';
import { describeChecks, endedChecks, type LiveRun } from '../../protocol/doctor.ts';
import type { Settings } from '../../protocol/settings.ts';
import { systemClock } from '../../timing/clock.ts';
import { withClient, type Client } from '../client.ts';
import { withDataDir, withOutput, type DataDirOption, type OutputOption } from '../options.ts';
import { print, showProgress } from '../print.ts';

type Options = DataDirOption & OutputOption;
type DoctorOptions = Options & { live?: boolean; report?: string; force?: boolean };

function checkMachine(options: Options): Promise<boolean> {
  return withClient(options, async (client) => {
    // With no emulator running, the port that one would take must be free.
    const port = client.host.owned ? chosenPort() || (await client.read('/settings')).port : undefined;
    const checks = await client.read('/doctor', port ? { port: String(port) } : undefined);
    print(options, checks, describeChecks);
    return checks.every(({ status }) => status !== 'failed');
  });
}

function progressOf(run: LiveRun): string {
  if (run.state === 'stopping') return 'Stopped. Removing the throwaway clusters';
  const running = run.checks.find(({ status }) => status === 'running');
  return `${endedChecks(run)}/${run.checks.length} ${running ? `${running.name}: ${running.detail}` : ''}`;
}

/** A running app may have found its engine through other variables than this shell has. */
async function readSetup(client: Client): Promise<{ dataDir: string; settings: Settings }> {
  const [{ dataDir, engine }, settings] = await Promise.all([
    client.read('/status'),
    client.read('/settings', { passwords: 'true' }),
  ]);
  const socket = engine.reachable && /^(unix|npipe):/.test(engine.host) ? { engineHost: engine.host } : {};
  return { dataDir, settings: { ...settings, ...socket } };
}

/** Runs in this process, and holds the data folder only to read the settings, so the app can come and go. */
async function checkLive(options: Options): Promise<boolean> {
  const setup = await withClient(options, readSetup);
  const [{ runLive }, { startHost }] = await Promise.all([
    import('../../host/live-doctor/run.ts'),
    import('../../host/host.ts'),
  ]);
  const stop = new AbortController();
  // Every time, since npm passes on a Ctrl-C that the terminal has already sent.
  for (const signal of STOP_SIGNALS) process.on(signal, () => stop.abort(signal));
  // The terminal may be gone, and the clusters must go all the same.
  process.stderr.on('error', () => {});
  const onChange = (run: LiveRun): void => showProgress(progressOf(run));
  const { state, checks } = await runLive({ ...setup, startHost, clock: systemClock, signal: stop.signal, onChange });
  showProgress('');
  print(options, checks, describeChecks);
  // A pull may still be under way, and would keep the process alive.
  if (state === 'stopped') process.exit(statusAfter(stop.signal.reason as NodeJS.Signals));
  return state === 'passed';
}

async function saveReport(file: string, options: DoctorOptions): Promise<void> {
  const { bugReport } = await import('../../host/live-doctor/report.ts');
  const text = await withClient(options, (client) => bugReport(client, client.host.token));
  await writeFile(file, text, { flag: options.force ? 'w' : 'wx' }).catch((error: unknown) => {
    throw new Error(`The report could not be written to ${file}: ${messageOf(error)}`);
  });
  console.error(`Saved the report as ${file}.`);
}

async function doctor(options: DoctorOptions): Promise<void> {
  const { live, report, force } = options;
  if (report && !force && existsSync(report)) throw new Error(`${report} exists. Add --force to replace it.`);
  const passed = await (live ? checkLive(options) : checkMachine(options));
  if (!passed) process.exitCode = 1;
  if (report) await saveReport(report, options);
  else if (live && !passed)
    console.error('For a bug report, `drydock doctor --report FILE` saves this run with its logs.');
}

export function register(program: Command): void {
  withOutput(withDataDir(program.command('doctor')))
    .description('check the engine, cgroups, inotify limits, disk, ports and images')
    .option('--live', 'try pods, DNS, Services, a volume, a load balancer and Autopilot on throwaway clusters')
    .option('--report <file>', 'save the checks, versions and logs for a bug report, without secrets')
    .option('--force', 'let the report replace a file')
    .action(doctor);
}
