import { once } from 'node:events';
import { request as plainRequest, type IncomingMessage } from 'node:http';
import { request as tlsRequest } from 'node:https';
import { pipeline, Readable } from 'node:stream';
import type { ReadableStream as WebStream } from 'node:stream/web';
import { responseOf } from '../runtime/responses.ts';

const LONGEST_SILENCE_MS = 30_000;
const PER_CONNECTION = /^(connection|expect|host|keep-alive|te|transfer-encoding|upgrade)$/;

export type Upstream = (request: Request) => Promise<Response>;

/** Passes requests to `origin` and its replies back byte for byte, whereas `fetch` would unpack them. */
export function relay(origin: string): Upstream {
  const send = origin.startsWith('https:') ? tlsRequest : plainRequest;
  return async ({ url, method, headers, body, signal }) => {
    const { pathname, search } = new URL(url);
    const passed = Object.fromEntries([...headers].filter(([name]) => !PER_CONNECTION.test(name)));
    const sent = send(origin, {
      path: pathname + search,
      method,
      headers: passed,
      signal,
      timeout: LONGEST_SILENCE_MS,
    });
    sent.on('timeout', () => sent.destroy(new Error('It does not answer.')));
    pipeline(body ? Readable.fromWeb(body as WebStream) : Readable.from([]), sent, () => {});
    const [reply] = (await once(sent, 'response')) as [IncomingMessage];
    // From here on, the pod sets the pace.
    sent.setTimeout(0).on('error', () => {});
    return responseOf(method, reply, PER_CONNECTION);
  };
}
