import type { CoreV1EventList, V1Container, V1Pod, V1PodList, V1PodSpec, V1Service } from '@kubernetes/client-node';
import type { ClusterKey } from '../../gke/names.ts';
import { isReady, podPath } from '../../kube/objects.ts';
import type { Settings } from '../../protocol/settings.ts';
import { AGENT_IMAGE } from '../../runtime/docker/image-names.ts';
import { CheckFailure, eventually, type CheckContext } from './check.ts';
import { apply, read } from './clusters.ts';

export const WEB = 'web';
export const GREETING = 'Hello from the doctor';
const WEB_PORT = 8080;

const SERVER = `require('http').createServer((_, reply) => reply.end('${GREETING}'))
  .listen(${WEB_PORT}, () => console.log('${GREETING}'))`;

/** Takes a URL and a number of seconds. It says only why the last try failed. */
const CLIENT = `const [, url, seconds] = process.argv;
const deadline = Date.now() + seconds * 1000;
const attempt = async () => {
  const answer = await fetch(url, { signal: AbortSignal.timeout(5000) }).then((reply) => reply.text())
    .catch((error) => (error.cause ?? error).message);
  if (answer === '${GREETING}') process.exit(0);
  if (Date.now() < deadline) return setTimeout(attempt, 500);
  console.log(url + ' could not be reached for ' + seconds + ' s: ' + answer);
  process.exit(1);
};
attempt();`;

/** The one image with a runtime in it that `drydock images prepare` caches. */
export function podImage(settings: Settings): string {
  return settings.wardenImage ?? AGENT_IMAGE;
}

interface Script {
  name: string;
  /** By default, `default`. */
  namespace?: string;
  /** JavaScript, and its arguments. */
  run: string[];
  node?: string;
  annotations?: Record<string, string>;
  container?: Partial<V1Container>;
  volumes?: V1PodSpec['volumes'];
}

export function scriptPod(
  { emulator }: CheckContext,
  { name, namespace, run, node, annotations, container, volumes }: Script,
): V1Pod {
  const main: V1Container = {
    name: 'main',
    image: podImage(emulator.settings),
    imagePullPolicy: 'IfNotPresent',
    command: ['node', '-e', ...run],
    resources: { requests: { cpu: '100m', memory: '128Mi' } },
    // The cause of a failure then reaches us even where logs cannot be read.
    terminationMessagePolicy: 'FallbackToLogsOnError',
    ...container,
  };
  const nodeSelector = node ? { 'kubernetes.io/hostname': node } : undefined;
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name, namespace, labels: { app: name }, annotations },
    spec: { containers: [main], restartPolicy: 'Never', nodeSelector, volumes },
  };
}

export function webService(name: string, type: string): V1Service {
  const spec = { type, selector: { app: WEB }, ports: [{ port: 80, targetPort: WEB_PORT }] };
  return { apiVersion: 'v1', kind: 'Service', metadata: { name }, spec };
}

/** Why a pod is not yet as wanted: its state, and the last warning about it. */
async function holdUp(context: CheckContext, key: ClusterKey, { metadata, status }: V1Pod): Promise<Error> {
  const waiting = status?.containerStatuses?.[0]?.state?.waiting;
  const path = `/api/v1/namespaces/${metadata?.namespace}/events?fieldSelector=type%3DWarning,involvedObject.uid%3D`;
  const { items } = await read<CoreV1EventList>(context, key, `${path}${metadata?.uid}`);
  const why = waiting?.message ?? items.at(-1)?.message;
  return new Error(`Pod ${metadata?.name} is ${waiting?.reason ?? status?.phase}${why ? `: ${why}` : '.'}`);
}

function awaitPod(
  context: CheckContext,
  key: ClusterKey,
  { name, namespace = 'default' }: Pick<Script, 'name' | 'namespace'>,
  wanted: (pod: V1Pod) => boolean,
): Promise<void> {
  return eventually(context, async () => {
    const pod = await read<V1Pod>(context, key, podPath({ metadata: { namespace, name } }));
    if (wanted(pod)) return;
    if (pod.status?.phase !== 'Failed') throw await holdUp(context, key, pod);
    const ended = pod.status.containerStatuses?.[0]?.state?.terminated;
    const cause = pod.status.message ?? ended?.message?.trim() ?? `${ended?.reason}, with code ${ended?.exitCode}`;
    throw new CheckFailure(`Pod ${name} failed: ${cause}`);
  });
}

export async function runToEnd(context: CheckContext, key: ClusterKey, script: Script): Promise<void> {
  await apply(context, key, scriptPod(context, script));
  await awaitPod(context, key, script, ({ status }) => status?.phase === 'Succeeded');
}

/** Starts a web server behind the Service `WEB`. */
export async function serveWeb(context: CheckContext, key: ClusterKey, node?: string): Promise<void> {
  const container = { readinessProbe: { tcpSocket: { port: WEB_PORT }, periodSeconds: 1, timeoutSeconds: 5 } };
  const pod = scriptPod(context, { name: WEB, run: [SERVER], node, container });
  await apply(context, key, pod, webService(WEB, 'ClusterIP'));
  await awaitPod(context, key, { name: WEB }, isReady);
}

/** Runs a pod that asks `host` for the web server's greeting. */
export function reachWeb(
  context: CheckContext,
  key: ClusterKey,
  { host, ...pod }: Pick<Script, 'name' | 'node'> & { host: string },
): Promise<void> {
  return runToEnd(context, key, { ...pod, run: [CLIENT, `http://${host}`, String(context.patience.probeSeconds)] });
}

export function awaitDns(context: CheckContext, key: ClusterKey): Promise<void> {
  return eventually(context, async () => {
    const path = '/api/v1/namespaces/kube-system/pods?labelSelector=k8s-app%3Dkube-dns';
    const { items } = await read<V1PodList>(context, key, path);
    if (items.some(isReady)) return;
    throw items[0] ? await holdUp(context, key, items[0]) : new Error('The cluster has no DNS pod.');
  });
}
