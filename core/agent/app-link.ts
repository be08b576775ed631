import { connect, type ClientHttp2Session, type IncomingHttpHeaders } from 'node:http2';
import type { Duplex } from 'node:stream';
import { LINK_HEADERS, LINK_PROTOCOL } from '../protocol/agent.ts';
import { bodyOf, fromHttp2, LINK_OPTIONS, send, toHttp2, widenWindow } from '../runtime/link-streams.ts';
import { hasBody } from '../runtime/responses.ts';
import { AppClosedError } from './addon.ts';

/** The agent's way to the app: the latest connection that the app opened, used backwards. */
export class AppLink {
  #session: ClientHttp2Session | undefined;

  accept(socket: Duplex): void {
    socket.write(`HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: ${LINK_PROTOCOL}\r\n\r\n`, () => {
      this.#session?.destroy();
      // A fault closes the session, and the app then opens another.
      this.#session = connect('http://app', { ...LINK_OPTIONS, createConnection: () => socket }).on('error', () => {});
      widenWindow(this.#session);
    });
  }

  async call(addon: string, request: Request): Promise<Response> {
    if (!this.#session || this.#session.destroyed || this.#session.closed) throw new AppClosedError();
    const { method, url, body, signal } = request;
    const own = { ':method': method, [LINK_HEADERS.addon]: addon, [LINK_HEADERS.url]: url };
    const stream = this.#session.request(
      { ...toHttp2(request.headers), ...own },
      { endStream: !body, waitForTrailers: Boolean(body), signal },
    );
    stream.on('error', () => {});
    if (body) void send(body, stream);
    // Its trailers can come in the same breath as its headers.
    const answer = bodyOf(stream, () => stream.destroy());
    const headers = await new Promise<IncomingHttpHeaders | void>((resolve) =>
      stream.once('response', resolve).once('close', () => resolve()),
    );
    signal.throwIfAborted();
    if (!headers) throw new AppClosedError();
    const init = { status: Number(headers[':status']), headers: fromHttp2(headers) };
    return new Response(hasBody(method, init.status) ? answer : null, init);
  }
}
