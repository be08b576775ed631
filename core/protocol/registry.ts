// The installation's image registry, and the names of images.

/** One manifest in the registry. */
export interface RegistryImage {
  /** As a pod names it, in full and without a tag: `docker.io/library/web`. */
  name: string;
  digest: string;
  /** None once each has moved on to a later image. */
  tags: string[];
  /** Layers that it shares with other images count in each. */
  bytes: number;
  pushedAt: string;
}

/** An image that an earlier release stored whole, and that each new node imports. */
export interface ArchivedImage {
  name: string;
  bytes: number;
}

export interface OwnImages {
  /** Where `docker push` reaches the registry. */
  address: string;
  images: RegistryImage[];
  archived: ArchivedImage[];
}

export interface LoadedImage {
  /** As the user gave it, with its tag or digest. */
  name: string;
  /** Of its manifest in the registry. */
  digest: string;
  note?: string;
}

/** `names` have a tag or a digest, as for `docker rmi`. `under` takes every image of a name, and all below that name. */
export type Removal = { names: string[] } | { under: string } | { all: true } | { untagged: true };

export interface Removed {
  removed: string[];
  freedBytes: number;
}

export interface RegistryLogin {
  address: string;
  username: string;
  password: string;
}

export interface ImageName {
  host: string;
  path: string;
  tag?: string;
  digest?: string;
}

const DOCKER_HUB = 'docker.io';

const LONGEST_NAME = 512;
const HOST = /^[a-z\d]+(?:(?:\.|-+)[a-z\d]+)*(?::\d{1,5})?$/;
const PATH = /^[a-z\d]+(?:(?:[./]|__?|-+)[a-z\d]+)*$/;
const PARTS = /^(.+?)(?::(\w[\w.-]{0,127}))?(?:@(sha256:[a-f\d]{64}))?$/;

/** Reads a name as Docker and the kubelet do. A missing tag stays missing. */
export function parseImageName(text: string): ImageName | undefined {
  const [, name = '', tag, digest] = (text.length <= LONGEST_NAME && PARTS.exec(text)) || [];
  const [first = '', ...rest] = name.split('/');
  const hasHost = rest.length > 0 && /[.:]|^localhost$/.test(first);
  const host = hasHost && first !== 'index.docker.io' ? first : DOCKER_HUB;
  const path = hasHost ? rest.join('/') : name;
  if (!HOST.test(host) || !PATH.test(path)) return undefined;
  return { host, path: host === DOCKER_HUB && !path.includes('/') ? `library/${path}` : path, tag, digest };
}

/** As containerd files it. A digest makes the tag count for nothing. */
export function fullName({ host, path, tag = 'latest', digest }: ImageName): string {
  return `${host}/${path}${digest ? `@${digest}` : `:${tag}`}`;
}

/** As `docker images` shows it. */
export function familiarName(name: string): string {
  return name.replace(/^docker\.io\/(library\/(?=[^/]+$))?/, '');
}

/**
 * An image that was loaded by its digest is kept under this tag. An engine may write its manifest anew, and the
 * registry then knows it by another digest.
 */
export function digestTag(digest: string): string {
  return digest.replace('sha256:', 'digest-');
}

/** The names by which the user knows an image: one for each tag, or else the one with its digest. */
export function namesOf({ name, tags, digest }: Pick<RegistryImage, 'name' | 'tags' | 'digest'>): string[] {
  const names = tags.map((tag) => `${name}:${tag}`.replace(/:digest-([a-f\d]{64})$/, '@sha256:$1'));
  return names.length > 0 ? names : [`${name}@${digest}`];
}
