import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, readlinkSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { pack } from 'tar-stream';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { DIST } from '../../build/paths.ts';
import { DEFAULT_VERSION, minorOf } from '../../core/gke/catalog/versions.ts';
import { installationId } from '../../core/host/secrets.ts';
import { addonImages } from '../../core/runtime/docker/image-names.ts';
import { insideLab } from '../lab/control.ts';
import { OUTSIDE_ADDRESS, REGISTRY_PORT } from '../lab/layout.ts';
import { drydock } from '../support/cli.ts';
import { engineParts, removeRegistry } from '../support/engine-parts.ts';
import { docker, exec } from '../support/exec.ts';
import { TEST_IMAGE } from '../support/kubectl.ts';
import { until } from '../support/until.ts';

const MINOR = minorOf(DEFAULT_VERSION);
const PASSWORD = 'pull-s3cret';
const BASIC = Buffer.from(`me:${PASSWORD}`).toString('base64');

let folder, dataDir;

const run = (args, env?) => drydock([...args, '--data-dir', dataDir], { env });
const written = (name, content, mode?) => (writeFileSync(join(folder, name), content, { mode }), join(folder, name));

function tarOf(files) {
  const tar = pack();
  for (const [name, content] of Object.entries(files)) tar.entry({ name }, content);
  tar.finalize();
  return buffer(tar);
}

/** An image of one file, as `docker save` lays it out. */
async function archiveOf(tag, { architecture = 'amd64', withLayer = true } = {}) {
  const layer = await tarOf({ note: tag });
  const rootfs = { type: 'layers', diff_ids: [`sha256:${createHash('sha256').update(layer).digest('hex')}`] };
  return tarOf({
    'config.json': JSON.stringify({ os: 'linux', architecture, config: {}, rootfs }),
    ...(withLayer && { 'layer.tar': layer }),
    'manifest.json': JSON.stringify([{ Config: 'config.json', RepoTags: [tag], Layers: ['layer.tar'] }]),
  });
}

/** The lab's registry, on loopback. `allows` judges each request's Authorization header. */
async function registryThat(allows) {
  const seen = new Set();
  const server = createServer(({ method, url, headers }, response) => {
    seen.add(headers.authorization);
    if (!allows(headers.authorization)) {
      const challenge = { 'www-authenticate': 'Basic realm="test"', 'content-type': 'application/json' };
      return response.writeHead(401, challenge).end('{"errors":[{"code":"UNAUTHORIZED","message":"log in"}]}');
    }
    request({ host: OUTSIDE_ADDRESS, port: REGISTRY_PORT, method, path: url, headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    ).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const host = `127.0.0.1:${server.address().port}`;
  const image = `${host}/library/${TEST_IMAGE}`;
  onTestFinished(async () => {
    server.close();
    await exec('docker', ['rmi', image]);
  });
  return { host, image, seen };
}

// These pull, tag and remove images, which is only ours to do in the lab.
describe.runIf(insideLab())('images', () => {
  beforeAll(() => {
    folder = mkdtempSync(join(tmpdir(), 'drydock-test-'));
    dataDir = join(folder, 'data');
  });

  afterAll(async () => {
    await removeRegistry(dataDir);
    const { volumes } = await engineParts(dataDir);
    if (volumes.length > 0) await docker('volume', 'rm', ...volumes);
    await exec('docker', ['rmi', 'foreign:1', 'zipped:1', ...addonImages(MINOR)]);
    rmSync(folder, { recursive: true });
  });

  test("a pull uses the login of its own registry, from Docker's file or a helper, and no log shows it", async () => {
    const members = await registryThat((header) => header === `Basic ${BASIC}`);
    const others = await registryThat(() => false);
    const prepare = (config) => {
      written('config.json', JSON.stringify(config));
      return run(['images', 'prepare'], {
        DOCKER_CONFIG: folder,
        PATH: `${folder}:${process.env.PATH}`,
        DEBUG: 'modem',
      });
    };
    const answer = JSON.stringify({ Username: 'me', Secret: PASSWORD });
    const script = `[ "$1 $(cat)" = "get ${members.host}" ] && echo '${answer}' || { echo credentials not found in native keychain; exit 1; }`;
    written('docker-credential-vault', `#!/bin/sh\n${script}\n`, 0o755);
    const logins = [{ auths: { [members.host]: { auth: BASIC } } }, { credsStore: 'vault' }];

    await run(['config', 'set', 'wardenImage', members.image]);
    const without = await prepare({ credHelpers: { [members.host]: 'absent' } });
    expect(without.stderr).toMatch(/cannot be pulled.*docker-credential-absent is not on the PATH/);
    for (const login of logins) {
      const { code, stdout, stderr } = await prepare(login);
      expect(code, stderr.slice(-500)).toBe(0);
      expect(stderr).toContain("'X-Registry-Auth': [hidden]");
      expect(stdout + stderr).not.toContain(PASSWORD);
      await docker('rmi', members.image);
    }

    await run(['config', 'set', 'wardenImage', others.image]);
    for (const login of logins) expect((await prepare(login)).code).toBe(1);
    expect([...others.seen].filter((header) => header?.includes(BASIC))).toEqual([]);
    expect(others.seen.size).toBeGreaterThan(0);
  });

  test('an export replaces a file only when told to, and leaves nothing beside it', async () => {
    // Small images in the place of the two large ones, which would only make the file slow to write.
    await run(['config', 'set', 'k3sImages', JSON.stringify({ [MINOR]: TEST_IMAGE })]);
    await run(['config', 'set', 'wardenImage', TEST_IMAGE]);
    mkdirSync(join(folder, 'out'));
    const [file, neighbour] = [written('out/images.tar', 'mine'), written('out/images.tar.partial', 'mine too')];

    expect(await run(['images', 'export', file])).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/exists.*--force/),
    });
    expect(readFileSync(file, 'utf8')).toBe('mine');
    expect((await run(['images', 'export', join(folder, 'out'), '--force'])).stderr).toContain('it is not a file.');
    expect(await run(['images', 'export', file, '--force'])).toMatchObject({ code: 0 });
    expect(readdirSync(join(folder, 'out'))).toEqual(['images.tar', 'images.tar.partial']);
    expect(readFileSync(neighbour, 'utf8')).toBe('mine too');
    expect(await run(['images', 'import', file])).toMatchObject({ code: 0 });
    await run(['config', 'unset', 'k3sImages']);
  });

  test('an import says what is wrong with a file, and gives the engine nothing of it', async () => {
    const held = async () => (await docker('images', '--quiet')).split('\n').sort();
    const images = await held();
    const cases: [string | Buffer, string][] = [
      ['words', 'it is not an archive of images.'],
      ['', 'it is not an archive of images.'],
      [await tarOf({ 'notes.txt': 'text' }), 'it is not an archive of images.'],
      [(await archiveOf('cut:1')).subarray(0, 2000), 'it is cut short or damaged.'],
      [await archiveOf('hollow:1', { withLayer: false }), 'it lacks layers of hollow:1.'],
      [await archiveOf(TEST_IMAGE, { architecture: 'arm64' }), `${TEST_IMAGE} is for arm64, and this engine is amd64.`],
    ];
    for (const [content, cause] of cases) {
      const file = written('wrong.tar', content);
      expect((await run(['images', 'import', file])).stderr).toContain(`${file} could not be imported: ${cause}`);
    }
    expect(await held()).toEqual(images);
    const zipped = written('images.tar.gz', gzipSync(await archiveOf('zipped:1')));
    expect(await run(['images', 'import', zipped])).toMatchObject({ code: 0 });
  });

  test('an image for another processor is not loaded, and the error names the platform to build for', async () => {
    await docker('load', '--input', written('foreign.tar', await archiveOf('foreign:1', { architecture: 'arm64' })));
    const { code, stderr } = await run(['images', 'load', 'foreign:1']);
    expect([code, stderr]).toEqual([1, expect.stringMatching(/foreign:1 is for arm64 only.*--platform linux\/amd64/)]);
    expect((await engineParts(dataDir)).volumes).toEqual([]);
  });

  test('a killed load leaves no file, and the next removes any container of it', async () => {
    const TMPDIR = join(folder, 'tmp');
    mkdirSync(TMPDIR);
    await run(['config', 'unset', 'wardenImage']);
    const large = written('large.tar.gz', gzipSync(await tarOf({ zeros: Buffer.alloc(200e6) }), { level: 1 }));
    const args = [join(DIST, 'drydock.js'), 'images', 'load', large, '--data-dir', dataDir];
    const child = spawn(process.execPath, args, { env: { ...process.env, TMPDIR } });
    const exited = once(child, 'exit');
    const openFiles = () =>
      readdirSync(`/proc/${child.pid}/fd`).map((fd) => readlinkSync(`/proc/${child.pid}/fd/${fd}`));
    await until(openFiles, (files) =>
      files.some((file) => file.startsWith(`${TMPDIR}/.drydock-`) && file.endsWith('(deleted)')),
    );
    child.kill('SIGKILL');
    await exited;
    expect(readdirSync(TMPDIR).filter((name) => name.includes('drydock'))).toEqual([]);

    const labels = { installation: installationId(dataDir), role: 'helper', connection: 'killed' };
    await docker(
      'create',
      ...Object.entries(labels).map(([key, value]) => `--label=drydock.${key}=${value}`),
      TEST_IMAGE,
    );
    expect(await run(['images', 'load', TEST_IMAGE])).toMatchObject({ code: 0 });
    expect((await engineParts(dataDir)).containers).toEqual([expect.stringMatching(/-registry$/)]);
  });

  test('several images and archives load at once, are listed, and give their space back', async () => {
    const plain = written('plain.tar', await archiveOf('ghcr.io/team/plain:1'));
    const zipped = written('zipped.tgz', gzipSync(await archiveOf('zipped:2')));
    const id = await docker('inspect', '--format={{.Id}}', 'zipped:1');
    const { stdout, stderr } = await run(['images', 'load', plain, zipped, id]);
    expect(stdout.match(/(?<=now run )\S+(?=\.)/g), stderr).toEqual(['ghcr.io/team/plain:1', 'zipped:2', 'zipped:1']);
    const hollow = written('hollow.tar', await archiveOf('hollow:1', { withLayer: false }));
    expect((await run(['images', 'load', hollow])).stderr).toContain(
      'could not be loaded: it lacks layers of hollow:1.',
    );

    // The images are in the volume, so a container that was pruned costs none.
    await docker('rm', '--force', ...(await engineParts(dataDir)).containers);
    expect((await run(['images', 'remove', '--all-tags', 'zipped'])).stdout).toMatch(
      /^(Removed zipped:\d\.\n){2}Freed [1-9][\d.,]* (Ki)?B/,
    );
    const { own } = JSON.parse((await run(['images', 'list', '--output', 'json'])).stdout);
    expect(own.images.map(({ name }) => name)).toEqual(['docker.io/library/busybox', 'ghcr.io/team/plain']);
    expect(await run(['images', 'remove', '--all'])).toMatchObject({ code: 0 });
    expect(await engineParts(dataDir)).toEqual({ containers: [], networks: [], volumes: [] });
  });

  test('prune removes what a killed live check left', async () => {
    await docker('volume', 'create', `--label=drydock.installation=${installationId(dataDir)}-doctor`, 'of-the-doctor');
    mkdirSync(join(dataDir, 'doctor'));
    const prune = async (...args) => JSON.parse((await run(['prune', '--output', 'json', ...args])).stdout);
    expect(await prune('--dry-run')).toEqual([{ kind: 'volume', name: 'of-the-doctor' }]);
    expect(await prune()).toEqual([{ kind: 'volume', name: 'of-the-doctor' }]);
    expect(await prune()).toEqual([]);
    expect(readdirSync(dataDir)).not.toContain('doctor');
  });
});
