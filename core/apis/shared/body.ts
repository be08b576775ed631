import type { JsonObject, JsonValue } from '@bufbuild/protobuf';
import { GkeError, messageOf } from '../../gke/errors.ts';
import { isObject } from '../../gke/json.ts';

export const MAX_BODY_BYTES = 4 * 1024 * 1024;
export const MAX_DEPTH = 100;

export function isJsonObject(value: JsonValue | undefined): value is JsonObject {
  return isObject(value);
}

export function isGrpc(contentType: string | null | undefined): boolean {
  return contentType?.startsWith('application/grpc') ?? false;
}

export function invalidPayload(cause: string, field?: string): GkeError {
  return new GkeError('badRequest', `Invalid JSON payload received. ${cause}`, { field });
}

function tooLarge(): GkeError {
  return new GkeError('tooLarge', `Request payload size exceeds the limit: ${MAX_BODY_BYTES} bytes.`);
}

/** Refuses what later code could not safely walk or copy. */
export function checkStructure(value: JsonValue, depth = 1): void {
  if (typeof value !== 'object' || value === null) return;
  if (depth > MAX_DEPTH) throw invalidPayload(`Message too deep. Max recursion depth is ${MAX_DEPTH}.`);
  if (Object.hasOwn(value, '__proto__')) throw invalidPayload('The name "__proto__" is not allowed.');
  for (const child of Object.values(value)) checkStructure(child, depth + 1);
}

async function readBytes({ body, headers }: Request): Promise<Buffer> {
  if (Number(headers.get('content-length')) > MAX_BODY_BYTES) throw tooLarge();
  const encoding = headers.get('content-encoding')?.toLowerCase() ?? 'identity';
  if (encoding !== 'gzip' && encoding !== 'identity') {
    throw invalidPayload(`Its Content-Encoding is "${encoding}", and only gzip can be read.`);
  }
  // Google's Java clients compress what they send.
  const stream = encoding === 'gzip' ? body?.pipeThrough(new DecompressionStream('gzip')) : body;
  const chunks: Uint8Array[] = [];
  let size = 0;
  // Cancelling would drop the connection before the client has read our refusal.
  for await (const chunk of stream?.values({ preventCancel: true }) ?? []) {
    size += chunk.length;
    if (size > MAX_BODY_BYTES) throw tooLarge();
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** The request's body, unpacked and within the size limit. */
export async function readText(request: Request): Promise<string> {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(await readBytes(request));
  } catch (error) {
    if (error instanceof GkeError) throw error;
    // Node puts zlib's own error either on top or in the cause, by its version.
    const { cause = error } = error as Error;
    const packed = (cause as NodeJS.ErrnoException).code?.startsWith('Z_');
    throw invalidPayload(
      `${packed ? 'Its Content-Encoding is gzip, but it cannot be unpacked: ' : ''}${messageOf(cause)}.`,
    );
  }
}

function parse(text: string): JsonValue {
  try {
    return text.trim() === '' ? {} : (JSON.parse(text) as JsonValue);
  } catch (error) {
    // V8 quotes the text around a syntax error, which may be a secret.
    throw invalidPayload(`${messageOf(error).replace(/, (\.\.\.)?".*/s, '')}.`);
  }
}

/** The request's JSON object, within the size and depth limits. No body counts as an empty object. */
export async function readJson(request: Request): Promise<JsonObject> {
  return parseJson(await readText(request));
}

export function parseJson(text: string): JsonObject {
  const body = parse(text);
  if (!isJsonObject(body)) throw invalidPayload('Root element must be a message.');
  checkStructure(body);
  return body;
}
