import { once } from 'node:events';
import { join } from 'node:path';
import { Option, type Command } from 'commander';
import { dataDir } from '../../host/data-dir.ts';
import { releaseMemoryWhenIdle } from '../../host/idle-memory.ts';
import { parsePort, RUNTIME_CHOICES } from '../../host/options.ts';
import { STOP_SIGNALS } from '../../host/signals.ts';
import { API_ONLY_NOTICE } from '../../protocol/engine.ts';
import { withDataDir, type DataDirOption } from '../options.ts';

interface ServeOptions extends DataDirOption {
  port?: number;
  runtime?: (typeof RUNTIME_CHOICES)[number];
  auth: boolean;
}

/** The token is for a person at a terminal. Files, pipes and the terminals of CI jobs are kept, and read by others. */
function screensLine(endpoint: string, token: string, options: ServeOptions): string {
  const address = `Screens: ${endpoint}/`;
  if (!options.auth) return address;
  if (process.stdout.isTTY && !process.env.CI) return `${address}#token=${token}`;
  const place = process.env.DRYDOCK_TOKEN ? 'DRYDOCK_TOKEN' : join(dataDir(options.dataDir), 'token');
  return `${address} (it asks for the token, which is in ${place})`;
}

async function serve(options: ServeOptions): Promise<void> {
  const stopped = Promise.race(STOP_SIGNALS.map((signal) => once(process, signal)));
  const { startHost } = await import('../../host/host.ts');
  const { AlreadyRunningError } = await import('../../host/ownership.ts');
  const host = await startHost(options).catch((error: unknown) => {
    // The running one serves just as well, unless another port was asked for.
    const usable =
      error instanceof AlreadyRunningError && (!options.port || error.address.endpoint.endsWith(`:${options.port}`));
    if (!usable) throw error;
    console.log(`${error.message}\n${screensLine(error.address.endpoint, error.address.token, options)}`);
  });
  if (!host) return;
  // A fault in one cluster's background work must not take the API away from the others.
  process.on('unhandledRejection', (reason) => console.error('drydock: unexpected fault:', reason));
  const { status, runtime } = host.manager.context.monitor;
  const lines = [
    `Drydock is listening on ${host.endpoint}`,
    screensLine(host.endpoint, host.token, options),
    status.reachable ? `Engine:  ${status.product} ${status.version} at ${status.host}` : `Engine:  ${status.problem}`,
    `Runtime: ${runtime === 'api-only' ? API_ONLY_NOTICE : runtime}`,
  ];
  if (!options.auth)
    lines.push('Warning: with --no-auth, any program on this machine can start privileged containers.');
  console.log(lines.join('\n'));
  releaseMemoryWhenIdle();
  await stopped;
  await host.close();
}

export function register(program: Command): void {
  withDataDir(program.command('serve'))
    .description('run the emulator without a window')
    .option('--port <port>', 'the port on loopback (default: 4588, or the "port" setting)', (text) =>
      parsePort(text, '--port'),
    )
    .addOption(new Option('--runtime <runtime>', 'what new clusters run on (default: auto)').choices(RUNTIME_CHOICES))
    .option('--no-auth', 'require no token; for throwaway machines only')
    .action(serve);
}
