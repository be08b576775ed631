import { once } from 'node:events';
import { statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { DEFAULT_VERSION, minorOf } from '../../core/gke/catalog/versions.ts';
import { installationId } from '../../core/host/secrets.ts';
import { settingsSchema } from '../../core/protocol/settings.ts';
import {
  addonImages,
  COMPONENT_IMAGES,
  NODE_PROGRAMS,
  PAUSE_IMAGE,
  REGISTRY_PROGRAM,
} from '../../core/runtime/docker/image-names.ts';
import { createDockerRuntime } from '../../core/runtime/docker/index.ts';
import { LINK_SCRIPT } from '../../core/runtime/docker/specs/node-scripts.ts';
import { ARCHIVES_DIR, archivesVolume, digestOf } from '../../core/runtime/docker/specs/plan.ts';
import { insideLab, setOnline } from '../lab/control.ts';
import { OTHER_REGISTRY, OUTSIDE_ADDRESS, REGISTRY_ADDRESS } from '../lab/layout.ts';
import { drydock } from '../support/cli.ts';
import { startEmulator } from '../support/emulator.ts';
import { engineParts } from '../support/engine-parts.ts';
import { docker, exec, output } from '../support/exec.ts';
import { TEST_IMAGE } from '../support/kubectl.ts';
import { startProxiedRegistry } from '../support/proxied-registry.ts';
import { until } from '../support/until.ts';
import { deployment, readyPods } from '../support/workloads.ts';

const MINOR = minorOf(DEFAULT_VERSION);
const SYSTEM_IMAGES = [
  PAUSE_IMAGE,
  ...addonImages(MINOR),
  COMPONENT_IMAGES.proxy,
  NODE_PROGRAMS.gcsfuse.image,
  REGISTRY_PROGRAM.image,
];

const PINNED = `${OTHER_REGISTRY}/rancher/local-path-provisioner:v0.0.37`;

/** The file runs with each image store, and the sample costs too much to run twice. */
const hasContainerdStore = insideLab() && (await docker('info', '--format={{.DriverStatus}}')).includes('containerd');

let emulator, kubectl, company;

const forget = (...images) => exec('docker', ['rmi', ...images]);
const checks = async () => Object.fromEntries((await emulator.app('/doctor')).map((check) => [check.name, check]));
const act = async (action) => emulator.outcome(await emulator.app(`${emulator.route('plane')}/${action}`, {}));

async function failedCreation() {
  const error = await emulator.outcome(await emulator.beginCreate({ name: 'doomed', initialNodeCount: 1 }));
  await emulator.change('DELETE', emulator.path('doomed'));
  return error;
}

function buildAndLoad(edition) {
  const input = `FROM ${TEST_IMAGE}\nENV EDITION=${edition}\n`;
  return output('docker', ['build', '--tag', 'homemade', '-'], { input }).then(() =>
    emulator.app('/images/load', { image: 'homemade' }),
  );
}

async function runHomemade(name, node, container = {}) {
  container = { image: 'homemade', imagePullPolicy: 'IfNotPresent', ...container };
  await kubectl.apply(deployment(name, { container, nodeName: node.metadata.name }));
  await readyPods(kubectl, name);
  // A new node's pods can be ready before its tunnel to the API server is.
  return until(() => kubectl('exec', `deploy/${name}`, '--', 'sh', '-c', 'echo $EDITION'));
}

// These cut the engine off from its registry and remove its images, which is only ours to do in the lab.
describe.runIf(insideLab())('on an engine of our own', () => {
  beforeAll(async () => {
    emulator = await startEmulator({ runtime: 'docker' });
    company = await startProxiedRegistry('registry.corp.test');
    await forget(...SYSTEM_IMAGES);
  });

  afterAll(async () => {
    company?.close();
    await setOnline(true);
    await emulator?.dispose();
    await forget('homemade', 'unpulled', 'earlier:1', PINNED, ...addonImages(MINOR));
  });

  test('a full disk gives an error with the fix', async () => {
    const { name, labels } = archivesVolume(installationId(emulator.dataDir));
    const labelFlags = Object.entries(labels).map(([key, value]) => `--label=${key}=${value}`);
    await docker('volume', 'create', ...labelFlags, '--opt=type=tmpfs', '--opt=device=tmpfs', '--opt=o=size=64k', name);
    expect(await failedCreation()).toMatch(/disk is full\. Free some space/);
  });

  test('offline, a missing image fails a creation and names the command that caches it', async () => {
    await setOnline(false);
    expect(await failedCreation()).toMatch(/mirrored-coredns.*`drydock images prepare`/s);
    await emulator.app('/settings', { k3sImages: { [MINOR]: 'rancher/k3s:absent' } });
    expect(await failedCreation()).toMatch(/rancher\/k3s:absent.*`drydock images prepare`/s);
    await emulator.app('/settings', { k3sImages: null });
  });

  test('the doctor misses the images until they are prepared', async () => {
    expect(await checks()).toMatchObject({
      engine: { status: 'ok' },
      cgroups: { status: 'ok' },
      inotify: { detail: expect.stringMatching(/^\d+ instances and \d+ watches/) },
      disk: { detail: expect.stringMatching(/^[\d.]+ GiB free/) },
      images: { status: 'warning', fix: 'Run `drydock images prepare`.' },
    });
    await setOnline(true);
    await emulator.app('/images/prepare', {});
    expect((await checks()).images.status).toBe('ok');
    await setOnline(false);
  });

  test('two callers that share a pull both hear of it', async () => {
    await forget(PAUSE_IMAGE);
    await setOnline(true);
    const settings = () => settingsSchema.parse({});
    const { images } = createDockerRuntime({ installationId: 'pulls', settings }).engine;
    const listeners = [vi.fn<() => void>(), vi.fn<() => void>()];
    await Promise.all(listeners.map((listener) => images.prepare([MINOR], listener)));
    for (const listener of listeners) expect(listener).toHaveBeenCalledWith({ image: PAUSE_IMAGE, detail: 'Pulling' });
    await setOnline(false);
  });

  test('one file carries the images to an engine that has no network', async () => {
    // Small images in the place of the two large ones, which would only make the file slow to write.
    const small = ['small:k3s', 'small:warden'];
    for (const name of small) await docker('tag', TEST_IMAGE, name);
    await emulator.app('/settings', { k3sImages: { [MINOR]: small[0] }, wardenImage: small[1] });
    const file = join(emulator.dataDir, 'images.tar');
    await emulator.app('/images/export', { file });
    await forget(...small, ...SYSTEM_IMAGES);
    await expect(emulator.app('/images/export', { file })).rejects.toThrow(/Not cached yet.*drydock images prepare/);

    const { images } = await emulator.app('/images/import', { file });
    expect(images.filter(({ present }) => present).map(({ name }) => name)).toEqual([
      TEST_IMAGE,
      ...small,
      ...SYSTEM_IMAGES,
    ]);
    await emulator.app('/settings', { k3sImages: null, wardenImage: null });
    await forget(...small);
  });

  test('bad files and names are refused with their cause', async () => {
    const [junk, nowhere] = [join(emulator.dataDir, 'junk.tar'), join(emulator.dataDir, 'absent/images.tar')];
    writeFileSync(junk, 'not an archive');
    await expect(emulator.app('/images/import', { file: junk })).rejects.toThrow(/400.*could not be imported/);
    await expect(emulator.app('/images/import', { file: nowhere })).rejects.toThrow(/400.*no such file/);
    await expect(emulator.app('/images/export', { file: nowhere })).rejects.toThrow(/400.*could not be written/);
    await expect(emulator.app('/images/load', { image: 'absent' })).rejects.toThrow(/no image absent:latest/);
    await expect(emulator.app('/images/load', { image: 'two words' })).rejects.toThrow(/400/);
  });

  // The image archives go with the sample's clusters, so the next test's cluster has to store them again.
  // oxlint-disable-next-line vitest/no-conditional-tests -- a test that is skipped fails CI
  if (!hasContainerdStore) {
    test('with only what was imported, the sample reads its bucket behind both Ingresses', async () => {
      const sample = (...args) => drydock(['sample', ...args, '--output=json', '--data-dir', emulator.dataDir]);
      const { code, stdout, stderr } = await sample('start');
      expect(code, stderr).toBe(0);
      const pages = JSON.parse(stdout).sides.map(async ({ url }) => (await fetch(url)).text());
      expect(await Promise.all(pages)).toEqual(
        ['Autopilot', 'Standard'].map((mode) => expect.stringMatching(`Greeter on ${mode}[^]*Hello from a bucket`)),
      );
      expect(await sample('remove')).toMatchObject({ code: 0 });
      expect(await engineParts(emulator.dataDir)).toEqual({ containers: [], networks: [], volumes: [] });
    });
  }

  test('once prepared, a cluster is created and scaled offline, with loaded images on old and new nodes', async () => {
    await emulator.app('/settings', {
      httpsProxy: company.proxyUrl,
      noProxy: OUTSIDE_ADDRESS,
      extraCa: company.caPem,
      registryMirrors: { 'mirrored.test': `http://${REGISTRY_ADDRESS}` },
      podResolvers: ['198.51.100.53'],
    });
    await setOnline(true);
    const [, digest] = /Digest: (\S+)/.exec(await docker('pull', PINNED));
    const pinned = PINNED.replace(/:.*/, `@${digest}`);
    await setOnline(false);
    await emulator.create({ name: 'plane', initialNodeCount: 1 });
    kubectl = await emulator.kubectl('plane');
    const [old] = await kubectl.items('nodes');
    expect((await engineParts(emulator.dataDir)).volumes.join()).not.toContain('-registry');
    await buildAndLoad('1');
    await docker('tag', 'homemade', 'unpulled');
    await emulator.app('/images/load', { images: [pinned, 'unpulled'] });
    // The first pull of each of these fails, so they are looked at later.
    await kubectl.apply(
      deployment('sample'),
      deployment('pinned', { container: { image: pinned } }),
      deployment('unpulled', { container: { image: 'unpulled', imagePullPolicy: 'Never' } }),
    );
    expect(await runHomemade('first', old)).toBe('1');
    await until(() => kubectl('exec', 'deploy/first', '--', 'nslookup', 'kubernetes.default.svc.cluster.local.'));

    // The same name and the same size: nothing but the content tells the two apart.
    await buildAndLoad('2');
    await emulator.change('POST', `${emulator.path('plane')}/nodePools/default-pool:setSize`, { nodeCount: 2 });
    const nodes = await kubectl.items('nodes');
    expect(await Promise.all(nodes.map((node, index) => runHomemade(`second-${index}`, node)))).toEqual(['2', '2']);

    for (const app of ['sample', 'pinned', 'unpulled']) await readyPods(kubectl, app);
    const added = nodes.find(({ metadata }) => metadata.name !== old.metadata.name);
    const held = await docker('exec', added.metadata.name, 'ctr', 'images', 'ls', '--quiet');
    expect(held).toContain('homemade:latest');
    expect(held).not.toMatch(/unpulled|local-path|busybox/);
    expect(await docker('images', '--format={{.Repository}}')).not.toMatch(/^127.*(homemade|local-path)/m);
  });

  test('an image that an earlier release loaded reaches nodes until it is loaded again, and the registry needs no app', async () => {
    const [file, image] = [join(emulator.dataDir, 'earlier.tar'), 'earlier:1'];
    await docker('tag', 'homemade', image);
    await docker('save', '--output', file, image);
    const [{ metadata }] = await kubectl.items('nodes');
    const archive = `${ARCHIVES_DIR}/loaded-${digestOf(image)}`;
    await docker('cp', file, `${metadata.name}:${archive}.tar`);
    await docker('exec', metadata.name, 'sh', '-c', `echo -n 1 >${archive}.stamp; sh ${LINK_SCRIPT}`);
    const labels = [`drydock.installation=${installationId(emulator.dataDir)}`, 'drydock.role=loaded-images'];
    await docker('volume', 'create', ...labels.map((label) => `--label=${label}`), 'keep-images');
    const held = () => docker('exec', metadata.name, 'ctr', 'images', 'ls', '--quiet');
    await until(held, (names) => names.includes(image));
    expect((await emulator.app('/images')).archived).toEqual([
      { name: `docker.io/library/${image}`, bytes: statSync(file).size },
    ]);

    await emulator.app('/images/load', { files: [file] });
    expect(await held()).not.toContain(image);
    expect(await docker('exec', metadata.name, 'ls', ARCHIVES_DIR)).not.toContain('loaded-');
    expect((await engineParts(emulator.dataDir)).volumes).not.toContain('keep-images');

    await emulator.stop();
    onTestFinished(() => emulator.start().then(() => {}));
    expect(await runHomemade('earlier', { metadata }, { image })).toBe('2');
  });

  // The containerd image store does not pull again a layer that a container keeps unpacked, and then cannot save it.
  test('an image of which the engine lacks a layer as a file still runs on a node', async () => {
    await setOnline(true);
    const image = `${REGISTRY_ADDRESS}/hollow:1`;
    const input = `FROM ${TEST_IMAGE}\nCOPY --from=${TEST_IMAGE} /etc/group /layer\nENV EDITION=hollow\n`;
    await output('docker', ['build', '--tag', image, '-'], { input });
    await docker('push', image);
    const id = await docker('inspect', '--format={{.Id}}', image);
    await docker('create', '--name=keeps-the-layer', image);
    onTestFinished(async () => {
      await docker('rm', 'keeps-the-layer');
      await forget(image);
    });
    await docker('rmi', '--force', image);
    await exec('docker', ['rmi', '--force', id]);
    await docker('pull', image);
    await setOnline(false);

    await emulator.app('/images/load', { image });
    await kubectl.apply(deployment('hollow', { container: { image } }));
    await readyPods(kubectl, 'hollow');
    const inside = await until(() =>
      kubectl('exec', 'deploy/hollow', '--', 'sh', '-c', 'echo $EDITION; head -1 /layer'),
    );
    expect(inside).toBe('hollow\nroot:x:0:');
  });

  test('nodes pull through the mirror, and through the proxy with its CA, and pods get the resolvers', async () => {
    await setOnline(true);
    const from = (registry) => ({ container: { image: `${registry}/library/${TEST_IMAGE}` }, dnsPolicy: 'Default' });
    await kubectl.apply(
      deployment('mirrored', from('mirrored.test')),
      deployment('proxied', from('registry.corp.test')),
    );
    await readyPods(kubectl, 'mirrored');
    await readyPods(kubectl, 'proxied');
    expect(await kubectl('exec', 'deploy/proxied', '--', 'cat', '/etc/resolv.conf')).toBe('nameserver 198.51.100.53');
  });

  test("prune removes our leftovers, and spares our clusters and other people's containers", async () => {
    const labelsFor = (installation) => [
      `--label=drydock.installation=${installation}`,
      '--label=drydock.cluster=gone',
    ];
    const ours = labelsFor(installationId(emulator.dataDir));
    await docker('network', 'create', ...ours, 'stray');
    await docker('volume', 'create', ...ours, 'stray');
    await docker('create', '--name=stray', ...ours, TEST_IMAGE);
    await docker('create', '--name=drydock-of-another', ...labelsFor('another'), TEST_IMAGE);
    await docker('run', '--detach', '--name=drydock-guest', '--network=stray', TEST_IMAGE, 'sleep', '600');
    onTestFinished(() => docker('rm', '--force', 'drydock-of-another', 'drydock-guest').then(() => {}));
    const containers = async () => (await docker('ps', '--all', '--format={{.Names}}')).split('\n');
    const before = await containers();

    const strays = ['container', 'network', 'volume'].map((kind) => ({ kind, name: 'stray' }));
    expect(await emulator.app('/prune', {})).toEqual([]);
    const unknown = ['gone'];
    expect(await emulator.app('/prune', { unknown, dryRun: true })).toEqual(strays);
    expect(await emulator.app('/prune', { unknown })).toEqual(strays);
    expect(await emulator.app('/prune', { unknown })).toEqual([]);
    expect(await containers()).toEqual(before.filter((name) => name !== 'stray'));
  });

  test('a taken port and a clashing subnet each give an error with the fix, and the cluster starts after it', async () => {
    const port = Number((await emulator.cluster('plane')).endpoint.split(':')[1]);
    expect(await act('stop')).toBeUndefined();
    const squatter = createServer().listen(port, '127.0.0.1');
    await once(squatter, 'listening');
    expect(await act('start')).toMatch(`port ${port} on 127.0.0.1 is taken. Stop the program`);
    expect(await act('stop')).toBeUndefined();
    squatter.close();

    // `docker network prune` does this to a stopped cluster, and the next network may get its range.
    const network = await docker('network', 'ls', '--quiet', '--filter=name=drydock-plane');
    const subnet = await docker('network', 'inspect', '--format={{(index .IPAM.Config 0).Subnet}}', network);
    await docker('network', 'rm', network);
    await docker('network', 'create', `--subnet=${subnet}`, 'squatter');
    expect(await act('start')).toMatch(`subnet ${subnet} overlaps another network. Remove that network`);
    expect(await act('stop')).toBeUndefined();
    await docker('network', 'rm', 'squatter');

    // Nodes that are down while a tag is loaded again must not keep what they had.
    await buildAndLoad('3');
    expect(await act('start')).toBeUndefined();
    expect(await until(() => kubectl('exec', 'deploy/first', '--', 'sh', '-c', 'echo $EDITION'))).toBe('3');
  });
});
