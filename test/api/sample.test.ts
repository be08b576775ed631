import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { DEFAULT_ZONE } from '../../core/gke/catalog/locations.ts';
import { downloadView, timeLeftText } from '../../core/protocol/sample.ts';
import { drydock, serve } from '../support/cli.ts';
import { Emulator } from '../support/emulator.ts';

const root = mkdtempSync(join(tmpdir(), 'drydock-sample-'));
afterAll(() => rmSync(root, { recursive: true }));

const BUCKET = '/storage/v1/b/drydock-sample-greetings';
const names = async (api) => (await api.app('/clusters')).map(({ name }) => name).sort();
const reaches = (api, state) =>
  expect.poll(async () => (await api.app('/sample')).state, { timeout: 60_000 }).toBe(state);

async function emulator() {
  const api = await new Emulator({ dataDir: mkdtempSync(join(root, 'data-')) }).start();
  onTestFinished(() => api.stop());
  return api;
}

test('with no engine it has its costs and says what it lacks, and a kill loses neither its start nor its removal', async () => {
  const dataDir = mkdtempSync(join(root, 'data-'));
  const cli = (...args) =>
    drydock(['sample', ...args, '--data-dir', dataDir], { env: { DRYDOCK_RUNTIME: 'api-only' } });
  const start = () => serve(dataDir, ['--runtime', 'api-only']);
  expect(await cli('start')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('Start the app, or "drydock serve"'),
  });

  let server = await start();
  onTestFinished(() => server.end());
  expect((await server.app('/sample/start', {})).state).toBe('starting');
  await server.end('SIGKILL');
  server = await start();
  await reaches(server, 'made');
  const made = await server.app('/clusters');

  const again = await cli('start');
  expect(again.stdout).toMatch(/Autopilot +sample-autopilot +\$101\.\d\d a month +A record only/);
  expect(again.stdout).toMatch(/Standard +sample-standard +\$125\.\d\d a month +A record only/);
  expect(again.stderr).toContain('For real nodes, start Docker');
  expect((await server.app('/clusters')).map(({ id }) => id)).toEqual(made.map(({ id }) => id));
  for (const mode of ['autopilot', 'standard']) {
    expect(await server.app(`/sample/${mode}`)).toEqual({
      hasRead: false,
      text: expect.stringContaining('A record only'),
    });
  }
  const { member, manifests } = await server.app('/sample');
  const { bindings } = await server.ok('GET', `${BUCKET}/iam`);
  expect(bindings.filter(({ role }) => role === 'roles/storage.objectViewer')).toEqual([
    { role: 'roles/storage.objectViewer', members: [member] },
  ]);
  expect((await drydock(['check', '-'], { input: manifests })).code).toBe(0);

  await server.app('/sample/remove', {});
  await server.end('SIGKILL');
  server = await start();
  await reaches(server, 'absent');
  expect([await names(server), (await server.send('GET', BUCKET)).status]).toEqual([[], 404]);
});

test("it neither takes nor removes the user's own cluster or objects", async () => {
  const api = await emulator();
  const cluster = { name: 'sample-standard', initialNodeCount: 1 };
  await api.ok('POST', `/v1/projects/drydock-sample/locations/${DEFAULT_ZONE}/clusters`, { cluster });
  await api.app('/sample/start', {});
  await reaches(api, 'failed');
  expect((await api.app('/sample')).error).toContain(
    '"sample-standard" in drydock-sample, and a cluster of yours has it',
  );
  await api.ok('POST', `/upload${BUCKET}/o?uploadType=media&name=mine.json`, {});

  await api.app('/sample/remove', {});
  await reaches(api, 'absent');
  expect(await names(api)).toEqual(['sample-standard']);
  expect((await api.ok('GET', `${BUCKET}/o`)).items.map(({ name }) => name)).toEqual(['mine.json']);
});

test('a removal takes the place of a start that is under way', async () => {
  const api = await emulator();
  await api.app('/sample/start', {});
  await api.app('/sample/remove', {});
  await reaches(api, 'absent');
  expect([await names(api), (await api.send('GET', BUCKET)).status]).toEqual([[], 404]);
});

test('the time left counts the images that are still to come', () => {
  const images = [
    ['k3s', 'k3s'],
    ['node', 'warden'],
    ['dns', 'system'],
    ['proxy', 'system'],
  ].map(([name, role]) => ({ name, role }));
  const at = (image, fraction, ms) => downloadView(images, { image, fraction, detail: '' }, ms);
  expect(timeLeftText(at('k3s', undefined, 4000))).toBe('Measuring the speed');
  expect(timeLeftText(at('k3s', 0.5, 60_000))).toBe('About 3 min left');
  expect(at('dns', 0, 80_000)).toMatchObject({ position: 3, count: 4, fraction: 0.8, secondsLeft: 20 });
  expect(at('other', 0.5, 5000)).toBeUndefined();
});
