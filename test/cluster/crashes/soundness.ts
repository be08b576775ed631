// What must hold after every kill: the cluster, the engine and the data folder have what was acknowledged, and no more.
import { createHash } from 'node:crypto';
import { createReadStream, globSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { extract } from 'tar-stream';
import { expect } from 'vitest';
import { isReady } from '../../../core/kube/objects.ts';
import { DISKS_DIR } from '../../../core/protocol/disks.ts';
import { engineParts } from '../../support/engine-parts.ts';
import { docker } from '../../support/exec.ts';
import { CLUSTER, SOON } from './scene.ts';

const OWN_FILES =
  /^(drydock\.db(-wal|-shm)?|installation-id|token|registry-key|server\.json|owner\.lock.*|disks|backups)$/;

/** The MD5 of each file in a disk's tar, by its name. */
async function filesIn(path) {
  const files = {};
  for await (const entry of createReadStream(path).pipe(extract())) {
    const sum = createHash('md5').update(await buffer(entry));
    if (entry.header.type === 'file') files[basename(entry.header.name)] = sum.digest('hex');
  }
  return files;
}

async function expectNodes(scene) {
  const { nodes } = await scene.server.detail(CLUSTER);
  expect(nodes.map(({ machineType }) => machineType)).toEqual(scene.machineTypes);
  const names = nodes.map(({ name }) => name).sort();
  const registered = await scene.kubectl.items('nodes');
  expect(registered.map((node) => [node.metadata.name, isReady(node), node.spec.unschedulable])).toEqual(
    names.map((name) => [name, true, undefined]),
  );
  const hooks = await scene.kubectl.items('mutatingwebhookconfigurations');
  expect(hooks.map(({ metadata }) => metadata.name)).not.toContain('0-drydock-reset');
  const saved = await scene.server.app(`${scene.server.route(CLUSTER)}/checkpoints`);
  expect(saved.map(({ name }) => name)).toEqual(scene.checkpoints.map(({ name }) => name));
}

async function expectLedger(scene) {
  await expect.poll(() => scene.readLedger(), SOON).toEqual(scene.ledger);
  const { volumeName } = (await scene.kubectl.get('-n', 'ledger', 'pvc/data-ledger-0')).spec;
  const folders = `cd ${DISKS_DIR}; ls | grep -vxE '_node-parts|_incoming'; find _incoming -mindepth 2 2>/dev/null; true`;
  const everyDisk = async () => [
    (await scene.kubectl.items('pv')).map(({ metadata }) => metadata.name),
    (await scene.disks()).map(({ name }) => name),
    (await docker('exec', scene.node, 'sh', '-c', folders)).replaceAll(/\..*/g, '').split('\n'),
  ];
  await expect.poll(everyDisk, SOON).toEqual([[volumeName], [volumeName], [volumeName]]);
}

async function expectEngine(scene) {
  const hasCluster = scene.machineTypes.length > 0;
  const nodes = hasCluster ? (await scene.server.detail(CLUSTER)).nodes.map(({ name }) => name) : [];
  const registry = scene.image ? ['registry'] : [];
  const roles = [...(hasCluster ? ['control-plane', 'warden'] : []), ...nodes.map(() => 'node'), ...registry];
  await expect
    .poll(() => scene.containers('{{.Label "drydock.role"}} {{.State}}'), SOON)
    .toEqual(roles.map((role) => `${role} running`).sort());

  const { volumes, networks } = await engineParts(scene.dataDir);
  const kinds = volumes
    .filter((volume) => !nodes.some((name) => volume.includes(name)))
    .map((volume) => volume.replace(/^drydock-(c-)?\w+-/, '').replace(/^(checkpoint|mark)-.*/, '$1'));
  const ofCluster = ['control-plane-data', 'disks', 'images', 'mark', ...scene.checkpoints.map(() => 'checkpoint')];
  expect(kinds.sort(), volumes.join()).toEqual([...(hasCluster ? ofCluster : []), ...registry].map(String).sort());
  expect(networks).toHaveLength(Number(hasCluster));
}

async function expectDataFolder(scene) {
  expect(readdirSync(scene.dataDir).filter((name) => !OWN_FILES.test(name))).toEqual([]);
  const files = globSync(['disks/*', 'backups/*/*'], { cwd: scene.dataDir });
  const tars = [...scene.archives.keys()];
  const objects = tars.filter((path) => path.startsWith('backups')).map((path) => join(path, '../objects.json'));
  expect(files.sort()).toEqual([...tars, ...objects].map(String).sort());
  for (const [path, held] of scene.archives) expect(await filesIn(join(scene.dataDir, path)), path).toEqual(held);
}

export async function expectSound(scene) {
  if (scene.machineTypes.length > 0) await expectNodes(scene);
  if (scene.ledger) await expectLedger(scene);
  await expectEngine(scene);
  await expectDataFolder(scene);
}
