import { request as httpRequest, type ClientRequest, type IncomingMessage } from 'node:http';
import { pipeline } from 'node:stream/promises';
import { responseOf } from '../runtime/responses.ts';
import type { Clock } from '../timing/clock.ts';
import type { Address } from './ownership.ts';

// Requests to an emulator in another process. None has a deadline, since a download or a quiet event stream may last
// for hours. That rules out `fetch`, which gives up after five minutes. What has a deadline is the emulator's sign of life.

const PROBE_INTERVAL_MS = 2000;
const PATIENCE_SECONDS = 15;

function silence({ endpoint, pid }: Address): Error {
  const resume = process.platform === 'win32' ? 'Resume it' : `Resume it with "fg" or "kill -CONT ${pid}"`;
  return new Error(
    `Drydock at ${endpoint} (process ${pid}) has not answered for ${PATIENCE_SECONDS} seconds. ` +
      `It is suspended, as by Ctrl+Z or a debugger, or it is stuck. ${resume}, or end it and start it again.`,
  );
}

/** The system accepts connections for a suspended process, so only silence gives one away. */
function isSilent({ endpoint }: Address, clock: Clock, signal: AbortSignal): Promise<boolean> {
  const { promise, resolve } = Promise.withResolvers<boolean>();
  const probe = httpRequest(`${endpoint}/healthz`, { agent: false, signal }, () => resolve(false));
  // Any other failure is for the request itself to meet and report.
  probe.on('error', () => resolve(false)).end();
  let cancel: (() => void) | undefined;
  // Second by second, so that time in which this process was itself suspended, or the machine slept, does not count.
  const count = (left: number): void => {
    if (left === 0) resolve(true);
    else cancel = clock.after(1000, () => count(left - 1));
  };
  count(PATIENCE_SECONDS);
  return promise.finally(() => {
    cancel?.();
    probe.destroy();
  });
}

/** Keeps probing until `outgoing` and its reply are over, and fails both when the emulator falls silent. */
function failOnSilence(outgoing: ClientRequest, address: Address, clock: Clock): void {
  const over = new AbortController();
  let open: { destroy(error: Error): unknown } = outgoing;
  let cancel = clock.after(PROBE_INTERVAL_MS, () => void probe());
  async function probe(): Promise<void> {
    if (await isSilent(address, clock, over.signal)) open.destroy(silence(address));
    else if (!over.signal.aborted) cancel = clock.after(PROBE_INTERVAL_MS, () => void probe());
  }
  outgoing.once('response', (reply) => (open = reply));
  outgoing.once('close', () => {
    cancel();
    over.abort();
  });
}

/** Streams both bodies. */
export async function overLoopback(request: Request, address: Address, clock: Clock): Promise<Response> {
  const { url, method, body, signal } = request;
  // A change that waited in a suspended emulator's queue would be made on its waking, long after it was reported as failed.
  if (method !== 'GET' && (await isSilent(address, clock, signal))) throw silence(address);
  const headers = Object.fromEntries(request.headers);
  if (body && !headers['content-length']) headers['transfer-encoding'] = 'chunked';
  const reply = await new Promise<IncomingMessage>((resolve, reject) => {
    const outgoing = httpRequest(url, { method, signal, headers, agent: false }, resolve).on('error', reject);
    failOnSilence(outgoing, address, clock);
    if (body) pipeline(body, outgoing).catch(reject);
    else outgoing.end();
  });
  return responseOf(method, reply);
}
