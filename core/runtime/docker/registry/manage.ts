import { GkeError } from '../../../gke/errors.ts';
import { digestTag, familiarName, fullName, namesOf, parseImageName } from '../../../protocol/registry.ts';
import type {
  ImageName,
  OwnImages,
  RegistryImage,
  RegistryLogin,
  Removal,
  Removed,
} from '../../../protocol/registry.ts';
import { containerOf } from '../cluster/access.ts';
import { offerPartImage } from '../cluster/node-parts.ts';
import { tolerate } from '../engine/failures.ts';
import { listParts, removeParts } from '../engine/inventory.ts';
import type { Session } from '../engine/link.ts';
import { execute } from '../engine/output.ts';
import { AGENT_IMAGE } from '../image-names.ts';
import { LABELS } from '../labels.ts';
import { snapshotterFor } from '../specs/node.ts';
import { listArchived, removeArchived } from './archived.ts';
import { askGate } from './client.ts';
import { hasRegistry, registryAddress } from './container.ts';
import { LOADING_TAG, passwordOf, USERS, type GateRemoval } from './contract.ts';
import { HOSTS_DIR } from './node-scripts.ts';
import { forgetOnNodes, serveNodes } from './nodes.ts';

export async function listImages(session: Session): Promise<RegistryImage[]> {
  if (!(await hasRegistry(session))) return [];
  // Opening may have made its container anew, which is then on no cluster's network.
  return askGate(await serveNodes(session), 'GET', '/images');
}

export async function ownImages(session: Session): Promise<OwnImages> {
  const [images, archived] = await Promise.all([listImages(session), listArchived(session)]);
  return { address: await registryAddress(session), images, archived };
}

export async function syncRegistry(session: Session): Promise<string> {
  return (await hasRegistry(session)) ? (await serveNodes(session)).address : registryAddress(session);
}

export async function login(session: Session): Promise<RegistryLogin> {
  const { address, key } = await serveNodes(session);
  return { address, username: USERS.owner, password: passwordOf(key) };
}

function parsed(text: string): ImageName {
  const name = parseImageName(text);
  if (name) return name;
  throw new GkeError('badRequest', `"${text.slice(0, 200)}" is not an image's name, such as web:dev.`);
}

/** With full names. Nothing is removed unless all of them are there. */
async function checked(session: Session, removal: Removal, archived: string[]): Promise<Removal> {
  if ('under' in removal) {
    const { host, path } = parsed(removal.under);
    return { under: `${host}/${path}` };
  }
  if (!('names' in removal)) return removal;
  const names = removal.names.map((text) => fullName(parsed(text)));
  const held = (await listImages(session)).flatMap((image) => [...namesOf(image), `${image.name}@${image.digest}`]);
  const absent = names.find((name) => !held.includes(name) && !archived.includes(name));
  if (!absent) return { names };
  throw new GkeError('notFound', `There is no image ${familiarName(absent)}. \`drydock images list\` shows yours.`);
}

function covers(removal: Removal, name: string): boolean {
  if ('names' in removal) return removal.names.includes(name);
  if ('under' in removal) return name.startsWith(`${removal.under}:`) || name.startsWith(`${removal.under}/`);
  return 'all' in removal;
}

/** A load that was killed leaves its tag in the engine, which would keep an old image from being pruned there. */
export async function removeLoadingTags({ docker }: Session, address: string): Promise<void> {
  const tags = (await docker.listImages()).flatMap(({ RepoTags }) => RepoTags ?? []);
  for (const tag of tags.filter((each) => each.startsWith(`${address}/`) && each.includes(`:${LOADING_TAG}`))) {
    await docker.getImage(tag).remove({ noprune: true }).catch(tolerate(404, 409));
  }
}

/** While there is a cluster, its nodes ask the registry first, and would wait for one that is gone. */
async function removeIfUnneeded(session: Session): Promise<void> {
  const parts = await listParts(session);
  if (parts.some(({ labels }) => labels[LABELS.cluster])) return;
  await removeParts(
    session,
    parts.filter(({ labels }) => ['registry', 'images', 'loaded-images'].includes(labels[LABELS.role] ?? '')),
  );
}

export function removeImages(session: Session, wanted: Removal): Promise<Removed> {
  return session.turns.take('own images', async () => {
    const allArchived = await listArchived(session);
    const removal = await checked(
      session,
      wanted,
      allArchived.map(({ name }) => name),
    );
    const archived = allArchived.filter(({ name }) => covers(removal, name));
    const names = archived.map(({ name }) => name);
    await removeArchived(session, names);

    let result: GateRemoval = { removed: [], digests: [], freedBytes: 0 };
    if (await hasRegistry(session)) {
      const gate = await serveNodes(session);
      result = await askGate(gate, 'POST', '/remove', removal);
      if ('all' in removal || 'untagged' in removal) await removeLoadingTags(session, gate.address);
    }
    const removed = [...new Set([...names, ...result.removed])];
    await forgetOnNodes(session, [...removed, ...result.digests]);
    if ('all' in removal) await session.turns.take('registry', () => removeIfUnneeded(session));
    const freedBytes = archived.reduce((sum, { bytes }) => sum + bytes, result.freedBytes);
    return { removed: removed.map(familiarName), freedBytes };
  });
}

/** Pulls in the kubelet's stead, as that node, so a repository's roles still hold. */
export async function offerImage(session: Session, clusterId: string, node: string, image: string): Promise<void> {
  const name = parseImageName(image);
  if (!name) return;
  const wanted = fullName(name);
  if (!(await listImages(session)).some((each) => namesOf(each).includes(wanted))) {
    const isPrepared = image === (session.settings().wardenImage ?? AGENT_IMAGE) && !name.digest;
    return isPrepared ? offerPartImage(session, clusterId, node) : undefined;
  }
  const held = name.digest ? `${name.host}/${name.path}:${digestTag(name.digest)}` : wanted;
  const container = await containerOf(session, clusterId, node);
  const snapshotter = snapshotterFor(session.traits) ?? 'overlayfs';
  await execute(container, ['ctr', 'images', 'pull', '--snapshotter', snapshotter, '--hosts-dir', HOSTS_DIR, held]);
  if (held === wanted) return;
  await execute(container, ['ctr', 'images', 'tag', '--force', held, wanted]);
  await execute(container, ['ctr', 'images', 'rm', held]);
}
