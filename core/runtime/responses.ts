import type { IncomingMessage } from 'node:http';
import { Readable } from 'node:stream';

/** A `Response` refuses a body where HTTP has none. */
export function hasBody(method: string, status: number): boolean {
  return method !== 'HEAD' && ![204, 205, 304].includes(status);
}

/** Streams a reply of `node:http`, without the headers that `dropped` matches. */
export function responseOf(method: string, reply: IncomingMessage, dropped?: RegExp): Response {
  const { statusCode: status = 502, headersDistinct } = reply;
  const kept = Object.entries(headersDistinct).filter(([name]) => !dropped?.test(name));
  const init = { status, headers: kept.map(([name, values = []]): [string, string] => [name, values.join(', ')]) };
  if (hasBody(method, status)) return new Response(Readable.toWeb(reply) as ReadableStream, init);
  reply.resume();
  return new Response(null, init);
}
