import { open, stat, type FileHandle } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import { GkeError } from '../../../gke/errors.ts';
import { digestTag, familiarName, fullName, namesOf, parseImageName } from '../../../protocol/registry.ts';
import type { ImageName, LoadedImage } from '../../../protocol/registry.ts';
import { succeeds } from '../../../timing/waiting.ts';
import { tolerate } from '../engine/failures.ts';
import { removeAbandonedHelpers } from '../engine/helper.ts';
import type { Session } from '../engine/link.ts';
import { contentsOf } from '../images/contents.ts';
import { causeOf } from '../images/files.ts';
import { authHeader } from '../images/login.ts';
import { messagesIn } from '../images/pull.ts';
import { assertBuiltFor, saveImages } from '../images/save.ts';
import { bytesOf, fill, withScratchFile } from '../images/transfer.ts';
import { removeArchived } from './archived.ts';
import { callGate, type GateAccess } from './client.ts';
import { registryAddress, sourceOf } from './container.ts';
import { LOADING_TAG, passwordOf, storedName, USERS } from './contract.ts';
import { listImages, removeLoadingTags } from './manage.ts';
import { forgetOnNodes, openRegistry, serveNodes } from './nodes.ts';
import { uploadArchive } from './upload.ts';

const IMAGE_ID = /^(sha256:[a-f\d]{12,64}|[a-f\d]{12}|[a-f\d]{64})$/;

/** Without these, the registry would answer with an older form of the manifest, or with one platform's. */
const ANY_MANIFEST = {
  accept: [
    'application/vnd.oci.image.index.v1+json',
    'application/vnd.oci.image.manifest.v1+json',
    'application/vnd.docker.distribution.manifest.list.v2+json',
    'application/vnd.docker.distribution.manifest.v2+json',
  ].join(', '),
};

/** An image in the engine, and the name that it is to have. */
interface Source {
  inEngine: string;
  name: ImageName;
}

function placeOf(name: ImageName, { address }: GateAccess): { stored: string; tag: string } {
  return { stored: storedName(name, address), tag: name.digest ? digestTag(name.digest) : (name.tag ?? 'latest') };
}

function namesIn(texts: string[] | null | undefined): ImageName[] {
  return (texts ?? []).flatMap((text) => parseImageName(text) ?? []);
}

function noteLoading(session: Session, names: ImageName[]): void {
  const { loading } = sourceOf(session);
  loading.set([...loading.get(), ...names.map(fullName)]);
}

/** An ID stands for all the names that its image has. */
async function sourcesOf(session: Session, text: string): Promise<Source[]> {
  const name = IMAGE_ID.test(text) ? undefined : parseImageName(text);
  if (!name && !IMAGE_ID.test(text)) {
    const shown = text.slice(0, 200);
    throw new GkeError('badRequest', `"${shown}" is not an image's name, such as web:dev or web@sha256:…, nor a file.`);
  }
  const inEngine = name ? familiarName(fullName(name)) : text;
  const found = await session.docker.getImage(inEngine).inspect().catch(tolerate(404));
  if (!found) throw new GkeError('notFound', `The container engine has no image ${inEngine}. Build or pull it first.`);
  assertBuiltFor(session, inEngine, found.Architecture);
  const names = name ? [name] : namesIn(found.RepoTags);
  if (names.length > 0) return names.map((each) => ({ inEngine, name: each }));
  throw new GkeError('badRequest', `The image ${text} has no name for a pod to use. Give it one with \`docker tag\`.`);
}

/** The engine knows which layers it has pushed before, so it reads only the new ones. */
async function push(session: Session, gate: GateAccess, { inEngine, name }: Source): Promise<void> {
  const { stored, tag } = placeOf(name, gate);
  const [repo, loading] = [`${gate.address}/${stored}`, LOADING_TAG + tag];
  await session.docker.getImage(inEngine).tag({ repo, tag: loading });
  try {
    const login = { username: USERS.app, password: passwordOf(gate.key), serveraddress: gate.address };
    // Docker takes a registry on loopback for one without TLS, and Podman has to be told.
    const options = { tag: loading, authconfig: authHeader(login), ...(session.traits.podman && { tlsVerify: false }) };
    for await (const _ of messagesIn(await session.patient.getImage(repo).push(options as object)));
  } finally {
    await session.docker.getImage(`${repo}:${loading}`).remove({ noprune: true }).catch(tolerate(404));
  }
}

/** The containerd image store can run an image that it cannot push, as it lacks a layer as a file. */
async function sendFromEngine(session: Session, gate: GateAccess, source: Source): Promise<void> {
  noteLoading(session, [source.name]);
  if (await succeeds(push(session, gate, source))) return;
  await withScratchFile(async (saved) => {
    await saveImages(session, [source.inEngine], saved);
    const contents = await contentsOf(saved);
    const [image] = contents.kind === 'images' ? contents.images : [];
    if (!image) throw new Error(`The engine could neither push nor save ${source.inEngine}.`);
    await uploadArchive(gate, saved, [{ ...image, ...placeOf(source.name, gate) }]);
  });
}

async function sendArchive(session: Session, file: FileHandle): Promise<ImageName[]> {
  const contents = await contentsOf(file);
  if (contents.kind === 'cut') throw new Error('it is cut short or damaged. Copy it again.');
  if (contents.kind !== 'images') throw new Error('it is not an archive such as `docker save` writes.');
  const named = contents.images.flatMap((image) => {
    if (!image.whole) throw new Error(`it lacks layers of ${image.name}. Save it again.`);
    assertBuiltFor(session, image.name, image.architecture);
    const tags = namesIn(image.tags);
    if (tags.length === 0) throw new Error('an image in it has no name. Save it by its name, not by its ID.');
    return tags.map((name) => ({ ...image, name }));
  });
  const names = named.map(({ name }) => name);
  noteLoading(session, names);
  const gate = await openRegistry(session);
  await uploadArchive(
    gate,
    file,
    named.map((image) => ({ ...image, ...placeOf(image.name, gate) })),
  );
  return names;
}

async function sendFile(session: Session, path: string): Promise<ImageName[]> {
  try {
    // Before it is opened: a pipe would never open.
    if (!(await stat(path)).isFile()) throw new Error('it is not a file.');
    const file = await open(path);
    const send = async (): Promise<ImageName[]> => {
      const { buffer } = await file.read({ buffer: Buffer.alloc(2), position: 0 });
      if (buffer.toString('hex') !== '1f8b') return sendArchive(session, file);
      return withScratchFile(async (plain) => {
        await pipeline(bytesOf(file), createGunzip(), (bytes) => fill(plain, bytes));
        return sendArchive(session, plain);
      });
    };
    return await send().finally(() => file.close());
  } catch (error) {
    throw new GkeError('badRequest', `${path} could not be loaded: ${reasonOfFile(error)}`);
  }
}

function reasonOfFile(error: unknown): string {
  // zlib's numbers are not the system's.
  const isDamaged = (error as NodeJS.ErrnoException).code?.startsWith('Z_');
  return isDamaged ? 'it is cut short or damaged. Copy it again.' : causeOf(error);
}

/** From here on, the next pod that names one of these gets what the registry now holds. */
async function publish(session: Session, names: ImageName[]): Promise<LoadedImage[]> {
  const full = names.map(fullName);
  await removeArchived(session, full);
  const gate = await serveNodes(session);
  await forgetOnNodes(session, full);
  const rules = await sourceOf(session).rules();
  const loaded = names.map(async (name): Promise<LoadedImage> => {
    const { stored, tag } = placeOf(name, gate);
    const { headers } = await callGate(gate, `/v2/${stored}/manifests/${tag}`, {
      method: 'HEAD',
      headers: ANY_MANIFEST,
    });
    const isUnruled = name.host.endsWith('-docker.pkg.dev') && !rules.some(({ uri }) => stored.startsWith(`${uri}/`));
    const note = isUnruled ? 'Its repository was not made in Drydock, so nodes need no role to pull it.' : undefined;
    return { name: familiarName(fullName(name)), digest: headers.get('docker-content-digest') ?? '', note };
  });
  return Promise.all(loaded);
}

/** An image of a load that was cut short counts if the registry has it, and then for every node. */
async function settle(session: Session): Promise<void> {
  const { loading } = sourceOf(session);
  if (loading.get().length === 0) return;
  await removeLoadingTags(session, await registryAddress(session));
  const arrived = (await listImages(session)).flatMap(namesOf).filter((name) => loading.get().includes(name));
  if (arrived.length > 0) await publish(session, namesIn(arrived));
  loading.set([]);
}

export function settleLoads(session: Session): Promise<void> {
  return session.turns.take('own images', () => settle(session));
}

export function loadImages(session: Session, images: string[], files: string[]): Promise<LoadedImage[]> {
  return session.turns.take('own images', async () => {
    const sources = (await Promise.all(images.map((image) => sourcesOf(session, image)))).flat();
    await removeAbandonedHelpers(session);
    await settle(session);
    const sent: ImageName[] = [];
    try {
      for (const file of files) sent.push(...(await sendFile(session, file)));
      for (const source of sources) {
        await sendFromEngine(session, await openRegistry(session), source);
        sent.push(source.name);
      }
    } catch (error) {
      // Nodes must not differ from the registry over those that did arrive.
      if (sent.length > 0) await publish(session, sent);
      throw error;
    }
    const loaded = await publish(session, sent);
    sourceOf(session).loading.set([]);
    return loaded;
  });
}
