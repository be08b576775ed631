// The program in the pod that runs an add-on's part on one node. Its argument is the add-on's name.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import { get } from 'node:https';
import type { Access, KubernetesApi } from '../kube/api.ts';
import { connect } from '../kube/client.ts';
import { NODE_PART_DIR } from '../protocol/agent.ts';
import { systemClock as clock } from '../timing/clock.ts';
import type { NodeAddon } from './addon.ts';

const ACCOUNT_DIR = '/var/run/secrets/kubernetes.io/serviceaccount';
const WATCH_SECONDS = 300;

/** The kubelet replaces the token now and then, so each request reads it. */
function access(): Access & { user: { token: string } } {
  const read = (name: string): string => readFileSync(`${ACCOUNT_DIR}/${name}`, 'utf8');
  const endpoint = `${process.env.KUBERNETES_SERVICE_HOST}:${process.env.KUBERNETES_SERVICE_PORT}`;
  return { endpoint, ca: read('ca.crt'), user: { token: read('token') } };
}

async function ask<T>(request: (kube: KubernetesApi) => Promise<T>): Promise<T> {
  const done = new AbortController();
  return request(connect(access(), { clock, signal: done.signal, patienceMs: 0 })).finally(() => done.abort());
}

/** Ends at the collection's first change after that version, or when the watch times out. */
async function nextChange(path: string, resourceVersion: string): Promise<void> {
  const { endpoint, ca, user } = access();
  const url = `https://${endpoint}${path}?watch=1&resourceVersion=${resourceVersion}&timeoutSeconds=${WATCH_SECONDS}`;
  const signal = AbortSignal.timeout((WATCH_SECONDS + 10) * 1000);
  const watch = get(url, { ca, signal, headers: { authorization: `Bearer ${user.token}` } });
  try {
    const [response] = (await once(watch, 'response')) as [IncomingMessage];
    watch.on('error', () => undefined);
    if (response.statusCode !== 200) throw new Error(`The watch of ${path} was refused with ${response.statusCode}.`);
    await response[Symbol.asyncIterator]().next();
  } finally {
    watch.destroy();
  }
}

async function main(name: string | undefined): Promise<void> {
  const config = JSON.parse(readFileSync(`${NODE_PART_DIR}/${name}.json`, 'utf8')) as object;
  // The bundler takes in every file that this pattern matches.
  const { start } = (await import(`../addons/${name}/node.ts`)) as { start: NodeAddon<object> };
  await start({
    config,
    node: process.env.NODE_NAME ?? '',
    clock,
    get: (path) => ask((kube) => kube.get(path)),
    patch: (path, body) => ask((kube) => kube.patch(path, body)),
    nextChange,
  });
}

// As a container's first process, Node gets no default action for this.
process.on('SIGTERM', () => process.exit(0));

void main(process.argv[2]);
