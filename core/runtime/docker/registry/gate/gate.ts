// Distribution knows passwords, but neither nodes nor Artifact Registry. The gate adds those, and passes the bytes on.
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { join } from 'node:path';
import { buffer, json } from 'node:stream/consumers';
import { sameSecret } from '../../../../identity/same-secret.ts';
import { parseImageName, type Removal } from '../../../../protocol/registry.ts';
import { Turns } from '../../../../timing/turns.ts';
import type { RepositoryRule } from '../../../registry.ts';
import { LOADING_TAG, nodePath, passwordOf, storedName, USERS } from '../contract.ts';
import type { GateConfig, GateRemoval } from '../contract.ts';
import type { Distribution } from './distribution.ts';
import { Storage } from './storage.ts';

const NODE_PULL = /^(\/nodes\/([^/]+)\/[^/]+\/v2)\/(.+)\/((?:manifests|blobs)\/[\w.:-]+)$/;
const OF_IMAGE = /^\/v2\/(.+)\/(?:manifests\/([^/]+)|blobs\/uploads\/[^/]*|blobs\/[^/]+)$/;
const ARTIFACT_REGISTRY = /^[a-z\d-]+-docker\.pkg\.dev\/(?:[^/]+\.[^/]+\/)?[^/]+\/([^/]+)/;

/** In the shape of the OCI distribution specification. */
export class Refusal extends Error {
  readonly status: number;
  readonly code: string;
  readonly challenge: string | undefined;

  constructor(status: number, code: string, message: string, challenge?: string) {
    super(message);
    this.status = status;
    this.code = code;
    this.challenge = challenge;
  }
}

function reads({ method }: IncomingMessage): boolean {
  return method === 'GET' || method === 'HEAD';
}

export class Gate {
  readonly #config: GateConfig;
  readonly #distribution: Distribution;
  readonly #storage: Storage;
  readonly #rulesFile: string;
  #rules: RepositoryRule[];
  /** Manifests are stored and garbage is collected one at a time, so that no image loses a layer. */
  readonly #turns = new Turns();

  constructor(config: GateConfig, distribution: Distribution) {
    this.#config = config;
    this.#distribution = distribution;
    this.#storage = new Storage(config);
    this.#rulesFile = join(config.storage, 'drydock-rules.json');
    this.#rules = existsSync(this.#rulesFile)
      ? (JSON.parse(readFileSync(this.#rulesFile, 'utf8')) as RepositoryRule[])
      : [];
  }

  /** Resolves to the JSON to send, unless it has answered. */
  async answer(incoming: IncomingMessage, outgoing: ServerResponse): Promise<object | void> {
    const url = new URL(`http://gate${incoming.url}`);
    // A browser would offer a password that it once was given to any page that asks.
    if (incoming.headers.origin) throw new Refusal(403, 'DENIED', 'Web pages may not call this registry.');
    if (url.pathname.startsWith('/nodes/')) return this.#pull(incoming, outgoing, url);
    // Only a node that is refused is sent here. As at Google, it is the request for a token that fails.
    if (url.pathname === '/v2/token') throw new Refusal(reads(incoming) ? 403 : 404, 'DENIED', 'Permission denied.');
    const user = this.#userOf(incoming);
    if (url.pathname.startsWith('/v2/')) return this.#push(incoming, outgoing, url, user);

    const route = user === USERS.app && `${incoming.method} ${url.pathname}`;
    if (route === 'PUT /rules') return this.#setRules((await json(incoming)) as RepositoryRule[]);
    if (route === 'GET /images') return this.#storage.images();
    if (route === 'POST /remove') return this.#remove((await json(incoming)) as Removal);
    throw new Refusal(404, 'UNSUPPORTED', 'There is no such path.');
  }

  #userOf({ headers }: IncomingMessage): string {
    const [, encoded = ''] = /^Basic (.+)$/.exec(headers.authorization ?? '') ?? [];
    const [user = '', password = ''] = Buffer.from(encoded, 'base64').toString().split(':');
    if (sameSecret(password, passwordOf(this.#config.key))) return user;
    throw new Refusal(401, 'UNAUTHORIZED', 'Run `drydock images login` first.', 'Basic realm="Drydock"');
  }

  #ruleFor(stored: string): RepositoryRule | undefined {
    return this.#rules.find(({ uri }) => `${stored}/`.startsWith(`${uri}/`));
  }

  /** On a 404, containerd goes on to the image's own registry. */
  #pull(incoming: IncomingMessage, outgoing: ServerResponse, url: URL): Promise<void> {
    const { key, address } = this.#config;
    const [, base = '', node = '', path, rest] = NODE_PULL.exec(url.pathname) ?? [];
    const image = parseImageName(`${url.searchParams.get('ns')}/${path}`);
    if (!sameSecret(base, nodePath(key, node)) || !image)
      throw new Refusal(404, 'NAME_UNKNOWN', 'There is no such image.');
    if (!reads(incoming)) throw new Refusal(403, 'DENIED', 'Nodes may only pull.');
    const stored = storedName(image, address);
    if (this.#ruleFor(stored)?.readers.includes(node) === false) {
      const challenge = `Bearer realm="http://${incoming.headers.host}/v2/token",service="${image.host}"`;
      throw new Refusal(401, 'UNAUTHORIZED', 'not authenticated: No valid credential was supplied.', challenge);
    }
    return this.#distribution.relay(incoming, outgoing, `/v2/${stored}/${rest}`);
  }

  async #push(incoming: IncomingMessage, outgoing: ServerResponse, url: URL, user: string): Promise<void> {
    const pathname = url.pathname.replace(`/manifests/${LOADING_TAG}`, '/manifests/');
    const relay = (body?: Buffer): Promise<void> =>
      this.#distribution.relay(incoming, outgoing, pathname + url.search, body);
    if (reads(incoming)) return relay();

    const [, stored = '', reference] = OF_IMAGE.exec(pathname) ?? [];
    const rule = this.#ruleFor(stored);
    const repository = ARTIFACT_REGISTRY.exec(stored)?.[1];
    if (repository && !rule && user !== USERS.app) {
      throw new Refusal(404, 'NAME_UNKNOWN', `Repository "${repository}" not found`);
    }
    if (rule?.uri === stored) {
      const message =
        'Missing image name. Pushes should be of the form docker push HOST-NAME/PROJECT-ID/REPOSITORY/IMAGE';
      throw new Refusal(400, 'NAME_INVALID', message);
    }
    if (!reference) return relay();
    const manifest = await buffer(incoming);
    return this.#turns.take('storage', () => {
      const held = rule?.immutableTags && this.#storage.digestOf(stored, reference);
      if (held && held !== `sha256:${createHash('sha256').update(manifest).digest('hex')}`) {
        const message = `cannot update tag ${reference}. The repository has enabled tag immutability`;
        throw new Refusal(400, 'MANIFEST_INVALID', message);
      }
      return relay(manifest);
    });
  }

  /** Answers with the registries for which nodes are to ask here first. */
  #setRules(rules: RepositoryRule[]): string[] {
    if (JSON.stringify(rules) !== JSON.stringify(this.#rules)) {
      writeFileSync(`${this.#rulesFile}.new`, JSON.stringify(rules), { flush: true });
      renameSync(`${this.#rulesFile}.new`, this.#rulesFile);
      this.#rules = rules;
    }
    const ruled = rules.map(({ uri }) => uri.slice(0, uri.indexOf('/')));
    return [...new Set([this.#config.address, ...this.#storage.hosts(), ...ruled])].sort();
  }

  #remove(removal: Removal): Promise<GateRemoval> {
    return this.#turns.take('storage', async () => {
      const before = this.#storage.bytes();
      const unlinked = this.#storage.unlink(removal);
      // It fails on a registry that has never held anything.
      if (before > 0) await this.#distribution.collectGarbage();
      return { ...unlinked, freedBytes: Math.max(0, before - this.#storage.bytes()) };
    });
  }
}
