import { createHash, randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { serve } from '../../support/cli.ts';
import { Kills } from '../../support/kills.ts';
import { objectFiles, TestBucket } from '../../support/storage.ts';
import { until } from '../../support/until.ts';

const SIZE = 12 * 2 ** 20 + 5;
const CHUNK = 4 * 2 ** 20;

const dataDir = mkdtempSync(join(tmpdir(), 'drydock-crash-'));
/** By name, the MD5 of what each object must hold. */
const stored = new Map();
let server, bucket;

const md5 = (bytes) => createHash('md5').update(bytes).digest('base64');

async function start() {
  server = await serve(dataDir, ['--runtime', 'api-only']);
  bucket = new TestBucket(server, 'killed');
}

async function restart() {
  await server.end('SIGKILL');
  const killedAt = Date.now();
  await start();
  return killedAt;
}

async function expectStored() {
  const { items } = await server.ok('GET', `${bucket.path}/o`);
  expect(new Map(items.map(({ name, md5Hash }) => [name, md5Hash]))).toEqual(stored);
  for (const [name, sum] of stored) {
    expect(md5(await (await bucket.fetch(`${bucket.object(name)}?alt=media`)).bytes()), name).toBe(sum);
  }
  expect(objectFiles(dataDir)).toHaveLength(stored.size);
}

/** Resolves once the upload has a file, to a promise of whether it was acknowledged. */
async function underWay(upload) {
  const before = objectFiles(dataDir);
  const isAcknowledged = upload().then(
    ({ ok }) => ok,
    () => false,
  );
  await until(() => objectFiles(dataDir).some((file) => !before.includes(file)));
  return { isAcknowledged };
}

const simple = {
  name: 'simple upload',
  withinMs: 100,
  async begin() {
    const bytes = randomBytes(SIZE);
    const { isAcknowledged } = await underWay(() => bucket.upload('simple', bytes));
    return async () => {
      const { md5Hash } = await server.ok('GET', bucket.object('simple'));
      if ((await isAcknowledged) || md5Hash !== stored.get('simple')) stored.set('simple', md5(bytes));
      await expectStored();
      return !(await isAcknowledged);
    };
  },
};

const resumable = {
  name: 'resumable upload',
  withinMs: 100,
  async begin() {
    const bytes = randomBytes(SIZE);
    const { pathname, search } = new URL(await bucket.begin({ name: 'resumable' }));
    const put = (to, range, body?) =>
      to.fetch(pathname + search, { method: 'PUT', body, headers: { 'content-range': `bytes ${range}` } });
    const arrivedBy = ({ headers }) => Number(headers.get('range')?.split('-')[1] ?? -1) + 1;
    let confirmed = 0;
    const sendFrom = async (to, first) => {
      const end = Math.min(first + CHUNK, SIZE);
      const reply = await put(
        to,
        first < end ? `${first}-${end - 1}/${SIZE}` : `*/${SIZE}`,
        bytes.subarray(first, end),
      );
      return reply.status === 308 ? sendFrom(to, (confirmed = arrivedBy(reply))) : reply;
    };
    const { isAcknowledged } = await underWay(() => sendFrom(bucket, 0));
    return async () => {
      const { md5Hash } = await server.ok('GET', bucket.object('resumable'));
      const progress = await put(bucket, '*/*');
      const isFinished = (await isAcknowledged) || progress.status !== 308;
      expect(md5Hash).toBe(isFinished ? md5(bytes) : stored.get('resumable'));
      expect(isFinished ? SIZE : arrivedBy(progress)).toBeGreaterThanOrEqual(confirmed);
      expect((isFinished ? progress : await sendFrom(bucket, arrivedBy(progress))).status).toBe(200);
      stored.set('resumable', md5(bytes));
      await expectStored();
      return !(await isAcknowledged);
    };
  },
};

const STEPS = [simple, resumable];
const kills = new Kills(STEPS.length);

afterAll(async () => {
  console.log(kills.report());
  await server?.end();
  rmSync(dataDir, { recursive: true });
});

test(
  `${kills.total} SIGKILLs with seed ${kills.seed}: an object is the old one or the new, a resumable upload goes on, and no file is orphaned`,
  { timeout: (kills.total + 4) * 30_000 },
  async () => {
    await start();
    await TestBucket.create(server, bucket.name);
    for (const name of ['simple', 'resumable']) {
      await bucket.upload(name, name);
      stored.set(name, md5(name));
    }
    for (let kill = 0; kill < kills.total; kill++) await kills.during(STEPS[kill % STEPS.length], restart);
    await expectStored();
  },
);
