import type { AppEvent } from '../../protocol/routes.ts';
import type { ServerOptions } from '../options.ts';

/** A reader this far behind is dropped. It reads everything afresh when it reconnects. */
const MOST_QUEUED = 20_000;

export function eventStream({ app, requests }: ServerOptions, request: Request): Response {
  const gone = new AbortController();
  request.signal.addEventListener('abort', () => gone.abort());
  const encoder = new TextEncoder();
  const stream = new ReadableStream<Uint8Array>({
    start(controller) {
      const send = (event: AppEvent): void => {
        if ((controller.desiredSize ?? 0) > -MOST_QUEUED) {
          return controller.enqueue(encoder.encode(`data: ${JSON.stringify(event)}\n\n`));
        }
        gone.abort();
        controller.close();
      };
      send({ type: 'connected' });
      app.feed.subscribe(send, gone.signal);
      requests.subscribe((entry) => send({ type: 'request', request: entry }), gone.signal);
    },
    cancel: () => gone.abort(),
  });
  return new Response(stream, { headers: { 'content-type': 'text/event-stream', 'cache-control': 'no-store' } });
}
