import { randomBytes, randomUUID } from 'node:crypto';
import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { docker } from '../../support/exec.ts';
import { TEST_IMAGE } from '../../support/kubectl.ts';
import { until } from '../../support/until.ts';
import { SOON } from './scene.ts';

/** A scene's editions all have one name, which no other scene on the engine has. */
const nameOf = ({ folder }) => `killed-${folder.slice(-6).toLowerCase()}:1`;

async function build(scene) {
  const [folder, edition] = [mkdtempSync(join(scene.folder, 'image-')), randomUUID()];
  writeFileSync(join(folder, 'Dockerfile'), `FROM ${TEST_IMAGE}\nCOPY . /\n`);
  writeFileSync(join(folder, 'edition'), edition);
  writeFileSync(join(folder, 'ballast'), randomBytes(4e6));
  await docker('build', '--tag', nameOf(scene), folder);
  return edition;
}

async function digestHeld(scene) {
  return (await scene.server.app('/images')).images.find(({ tags }) => tags.length > 0)?.digest;
}

/** The node keeps its copy, so the next load has one to replace. */
async function editionOnNode(scene) {
  const name = randomUUID();
  const main = { name: 'main', image: nameOf(scene), command: ['cp', '/edition', '/dev/termination-log'] };
  const spec = { containers: [main], nodeName: scene.node, restartPolicy: 'Never' };
  await scene.kubectl.apply({ apiVersion: 'v1', kind: 'Pod', metadata: { name }, spec });
  const { status } = await until(
    () => scene.kubectl.get('pod', name),
    (pod) => pod.status.phase === 'Succeeded',
  );
  await scene.kubectl('delete', 'pod', name, '--wait=false');
  return status.containerStatuses[0].state.terminated.message;
}

/** From the engine and from a file by turns. Nodes must run whichever edition the registry is left with. */
export const load = {
  name: 'load',
  withinMs: 1000,
  async begin(scene) {
    const [image, file, earlier] = [nameOf(scene), join(scene.folder, 'image.tar'), scene.image];
    const edition = await build(scene);
    const isFromFile = scene.checkpoints.length % 2 === 1;
    if (isFromFile) await docker('save', '--output', file, image);
    const send = () => scene.server.app('/images/load', isFromFile ? { files: [file] } : { images: [image] });
    const isAcknowledged = send().then(
      () => true,
      () => false,
    );
    return async () => {
      const tags = async () => (await docker('images', '--format={{.Repository}}:{{.Tag}}')).split('\n');
      await expect
        .poll(async () => (await tags()).filter((tag) => tag.includes(image.slice(0, -1))), SOON)
        .toEqual([image]);
      if (!(await isAcknowledged) && (await digestHeld(scene)) === earlier?.digest) {
        expect(earlier && (await editionOnNode(scene))).toBe(earlier?.edition);
        await send();
      }
      // The restart brings the nodes in line a moment after it begins to answer.
      await expect.poll(() => editionOnNode(scene), SOON).toBe(edition);
      scene.image = { edition, digest: await digestHeld(scene) };
      await docker('rmi', image);
      return !(await isAcknowledged);
    };
  },
};
