import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { statSync } from 'node:fs';
import { request } from 'node:http';
import { connect } from 'node:http2';
import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import * as fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { readMultipart } from '../../../core/apis/storage/uploads/multipart.ts';
import { systemClock } from '../../../core/timing/clock.ts';
import { startEmulator } from '../../support/emulator.ts';
import { objectFiles, TestBucket } from '../../support/storage.ts';

const CHUNK = 256 * 1024;
const BYTES = randomBytes(2 * CHUNK + 5);
const MD5 = createHash('md5').update(BYTES).digest('base64');
const SLOW = { timeout: 20_000 };
let ahead = 0;
let emulator;
let bucket;
beforeAll(async () => {
  emulator = await startEmulator({ clock: { ...systemClock, now: () => Date.now() + ahead } });
  bucket = await TestBucket.create(emulator, 'uploads');
});
afterAll(() => emulator.dispose());

const put = (to, session, range, body, headers) =>
  to.fetch(session, { method: 'PUT', body, headers: { 'content-range': `bytes ${range}`, ...headers } });
const progress = (reply) => [reply.status, reply.headers.get('range')];
const bytesStored = (dataDir) => objectFiles(dataDir).reduce((sum, file) => sum + statSync(file).size, 0);

/** Sends the start of a body that claims to be longer, and leaves the request hanging. */
function hanging({ endpoint, token }, method, target, length, start, headers) {
  const sent = request(new URL(target, endpoint), {
    method,
    agent: false,
    headers: { authorization: `Bearer ${token}`, 'content-length': length, ...headers },
  });
  sent.on('error', () => {}).write(start);
  onTestFinished(() => void sent.destroy());
  return sent;
}

describe('multipart', () => {
  const framed = (eol, bytes, metadata, end = '--edge--') =>
    Buffer.concat([
      Buffer.from(['--edge', 'Content-Type: application/json', '', JSON.stringify(metadata), '--edge', ''].join(eol)),
      Buffer.from(`Content-Type: text/x-part${eol}${eol}`),
      bytes,
      Buffer.from(eol + end),
    ]);
  const send = (body) =>
    bucket.fetch(`/upload${bucket.path}/o?uploadType=multipart`, {
      method: 'POST',
      body,
      headers: { 'content-type': "multipart/related; boundary='edge'" },
    });

  test('gives the same bytes with either line ending, wherever the chunks end', async () => {
    const text = fc.array(fc.constantFrom('\r', '\n', '--', 'edg', 'é', '\r\n\r\n')).map((pieces) => pieces.join(''));
    const inputs = [fc.constantFrom('\n', '\r\n'), text, fc.integer({ min: 1, max: 200 })];
    const property = fc.asyncProperty(...inputs, async (eol, content, step) => {
      // No client sends bytes that hold its own boundary.
      fc.pre(!content.includes('\n--edge'));
      const whole = framed(eol, Buffer.from(content), { name: 'ü' });
      async function* chunks() {
        for (let at = 0; at < whole.length; at += step) yield whole.subarray(at, at + step);
      }
      const { metadata, contentType, bytes } = await readMultipart('multipart/related; boundary=edge', chunks());
      expect([metadata, contentType, String(await buffer(bytes))]).toEqual([{ name: 'ü' }, 'text/x-part', content]);
    });
    await fc.assert(property, { numRuns: 300, seed: 1 });
  });

  test('a bad one is refused, and the object stays as it was', async () => {
    expect(await (await send(framed('\n', BYTES, { name: 'm', md5Hash: MD5 }))).json()).toMatchObject({ md5Hash: MD5 });
    const before = objectFiles(emulator.dataDir);
    const other = Buffer.from('other');
    for (const [body, cause] of [
      [framed('\r\n', other, { name: 'm' }, ''), 'closing boundary'],
      [framed('\r\n', other, { name: 'm' }, '--edge\r\n\r\nthird\r\n--edge--'), 'two parts'],
      ['--edge\r\n\r\n{}', 'two parts'],
      [framed('\r\n', other, { name: 'm', md5Hash: MD5 }), "doesn't match calculated MD5"],
      [framed('\r\n', other, { name: 'm', crc32c: 'AAAAAA==' }), "doesn't match calculated CRC32C"],
      [framed('\r\n', other, { name: 'm', metadata: { k: 'v'.repeat(8192) } }), 'the limit is 8192'],
      [framed('\r\n', other, { name: 'm', contentType: 'a\r\nb: c' }), 'one line'],
    ]) {
      expect((await (await send(body)).json()).error).toMatchObject({
        code: 400,
        message: expect.stringContaining(cause),
      });
    }
    expect(await emulator.ok('GET', bucket.object('m'))).toMatchObject({ md5Hash: MD5 });
    expect(objectFiles(emulator.dataDir)).toEqual(before);
  });
});

describe('media', () => {
  test('gzip on the way is undone', async () => {
    const reply = await bucket.upload('packed', gzipSync(BYTES), '', { 'content-encoding': 'gzip' });
    expect(await reply.json()).toMatchObject({ md5Hash: MD5 });
  });

  test('large ones that arrive together each get their own MD5', async () => {
    const bodies = [9, 13].map((mebibytes) => randomBytes(mebibytes * 2 ** 20 + 1));
    const replies = await Promise.all(
      bodies.map(async (body, index) => (await bucket.upload(`large-${index}`, body)).json()),
    );
    expect(replies).toMatchObject(bodies.map((body) => ({ md5Hash: createHash('md5').update(body).digest('base64') })));
  });

  test('a size past the limit is refused before the bytes come', async () => {
    const sent = hanging(emulator, 'POST', `/upload${bucket.path}/o?name=huge`, 6 * 2 ** 40, 'x');
    expect((await once(sent, 'response'))[0].statusCode).toBe(413);
  });

  test('one that is cut short makes no object and leaves no file', async () => {
    const before = objectFiles(emulator.dataDir).length;
    const sent = hanging(emulator, 'POST', `/upload${bucket.path}/o?name=cut`, 1000, 'start');
    await expect.poll(() => objectFiles(emulator.dataDir), SLOW).toHaveLength(before + 1);
    sent.destroy();
    await expect.poll(() => objectFiles(emulator.dataDir), SLOW).toHaveLength(before);
    expect((await emulator.send('GET', bucket.object('cut'))).status).toBe(404);
  });

  test.for(['chunked', 'cancelled', 'reset', 'disconnected'])(
    '%s with no stated length, it replaces nothing',
    async (how) => {
      await bucket.upload(how, 'whole');
      const before = objectFiles(emulator.dataDir);
      const path = `/upload${bucket.path}/o?name=${how}`;
      const headers = { authorization: `Bearer ${emulator.token}` };
      const session = connect(emulator.endpoint);
      onTestFinished(() => session.destroy());
      const stop = new AbortController();
      const sent =
        how === 'chunked'
          ? request(emulator.endpoint + path, { method: 'POST', agent: false, headers })
          : session.request({ ':method': 'POST', ':path': path, ...headers }, { signal: stop.signal });
      sent.on('error', () => {}).write('start');
      const stored = bytesStored(emulator.dataDir);
      await expect.poll(() => bytesStored(emulator.dataDir), SLOW).toBe(stored + 5);
      if (how === 'cancelled') stop.abort();
      else (how === 'disconnected' ? session : sent).destroy();
      await expect.poll(() => objectFiles(emulator.dataDir), SLOW).toHaveLength(before.length);
      expect(await bucket.text(how)).toBe('whole');
    },
  );
});

test('an upload does not land in a later bucket of the same name', async () => {
  const first = await TestBucket.create(emulator, 'remade');
  const session = await first.begin({ name: 'resumed' });
  const before = bytesStored(emulator.dataDir);
  const sent = hanging(emulator, 'POST', `/upload${first.path}/o?name=late`, 2, 'x');
  await expect.poll(() => bytesStored(emulator.dataDir), SLOW).toBe(before + 1);
  await first.fetch(first.path, { method: 'DELETE' });
  ahead += 1000;
  await TestBucket.create(emulator, 'remade');
  expect((await once(sent.end('y'), 'response'))[0].statusCode).toBe(404);
  expect((await put(first, session, '0-*/*', 'x')).status).toBe(404);
  expect((await emulator.ok('GET', `${first.path}/o`)).items).toBeUndefined();
});

describe('resumable', () => {
  test('takes chunks, tells its progress, skips what it has, and repeats its last reply', async () => {
    const session = await bucket.begin({ name: 'r' });
    expect(progress(await put(bucket, session, '*/*'))).toEqual([308, null]);
    expect((await put(bucket, session, '0-9/*', BYTES.subarray(0, 10))).status).toBe(400);
    expect(progress(await put(bucket, session, `0-${CHUNK - 1}/*`, BYTES.subarray(0, CHUNK)))).toEqual([
      308,
      `bytes=0-${CHUNK - 1}`,
    ]);
    const forGo = await put(bucket, session, '*/*', undefined, { 'x-guploader-no-308': 'yes' });
    expect([forGo.status, forGo.headers.get('x-http-status-code-override')]).toEqual([200, '308']);
    expect((await put(bucket, session, `${CHUNK + 1}-*/*`, 'gap')).status).toBe(400);
    const made = await (await put(bucket, session, `7-${BYTES.length - 1}/${BYTES.length}`, BYTES.subarray(7))).json();
    expect(made.md5Hash).toBe(MD5);
    expect(await (await put(bucket, session, '*/*')).json()).toEqual(made);
    expect(JSON.stringify(await emulator.app('/requests'))).not.toContain(
      new URL(session).searchParams.get('upload_id'),
    );
  });

  test.for(['*/0', '0-*/*', '0--1/0'])('an empty object by the range %s', async (range) => {
    expect((await put(bucket, await bucket.begin({ name: 'empty' }), range)).status).toBe(200);
    expect(await bucket.text('empty')).toBe('');
  });

  test('a new request takes over from one that hangs', async () => {
    const session = await bucket.begin({ name: 'retried' });
    const before = bytesStored(emulator.dataDir);
    hanging(emulator, 'PUT', session, BYTES.length, BYTES.subarray(0, 1000), { 'content-range': 'bytes 0-*/*' });
    await expect.poll(() => bytesStored(emulator.dataDir), SLOW).toBe(before + 1000);
    expect(progress(await put(bucket, session, '*/*'))).toEqual([308, 'bytes=0-999']);
    expect(await (await put(bucket, session, '1000-*/*', BYTES.subarray(1000))).json()).toMatchObject({ md5Hash: MD5 });
  });

  test('a last request that is at odds with the earlier ones finishes nothing', async () => {
    const headers = { 'x-upload-content-length': BYTES.length };
    const target = `/upload${bucket.path}/o?uploadType=resumable&name=odd`;
    const sized = (await bucket.fetch(target, { method: 'POST', headers })).headers.get('location');
    const open = await bucket.begin({ name: 'odd' });
    for (const session of [sized, open]) await put(bucket, session, `0-${CHUNK - 1}/*`, BYTES.subarray(0, CHUNK));
    expect.soft((await put(bucket, sized, `*/${CHUNK}`)).status).toBe(400);
    expect.soft((await bucket.fetch(open, { method: 'PUT' })).status).toBe(400);
    expect((await emulator.send('GET', bucket.object('odd'))).status).toBe(404);
    for (const session of [sized, open]) {
      expect(await (await put(bucket, session, '0-*/*', BYTES)).json()).toMatchObject({ md5Hash: MD5 });
    }
  });

  test('its precondition is checked again at the end', async () => {
    const session = await bucket.begin({ name: 'raced' }, 'ifGenerationMatch=0');
    await bucket.upload('raced', 'first');
    expect([(await put(bucket, session, '0-*/*', 'second')).status, await bucket.text('raced')]).toEqual([
      412,
      'first',
    ]);
  });

  test('one that is cancelled, or a week old, leaves nothing', async () => {
    const before = objectFiles(emulator.dataDir);
    const sessions = [await bucket.begin({ name: 'x' }), await bucket.begin({ name: 'y' })];
    for (const session of sessions) await put(bucket, session, `0-${CHUNK - 1}/*`, BYTES.subarray(0, CHUNK));
    expect((await bucket.fetch(sessions[0], { method: 'DELETE' })).status).toBe(499);
    ahead += 8 * 24 * 3_600_000;
    for (const session of sessions) expect((await put(bucket, session, '*/*')).status).toBe(404);
    expect(objectFiles(emulator.dataDir)).toEqual(before);
  });
});
