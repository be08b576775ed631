// On demand: `npm run -s lab -- --cgroup-v2 vitest run --config test/cgroup-v2/vitest.config.ts`.
// Every program is slow to start there, so one pod tries everything and the tests only read its outcome.
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { GIB, MIB, toUnits } from '../../core/gke/quantity.ts';
import { say } from '../lab/host/run.ts';
import { REGION, ZONE } from '../support/api.ts';
import { serve } from '../support/cli.ts';
import { docker, exec } from '../support/exec.ts';
import { IDLE, kubectlWith, TEST_IMAGE } from '../support/kubectl.ts';
import { until } from '../support/until.ts';

const PATIENCE_MS = 15 * 60_000;
const LIMIT = 64 * MIB;
const dataDir = mkdtempSync(join(tmpdir(), 'drydock-cgroup-v2-'));

let emulator;

/** Reads every few seconds, and prints each new state. */
function follow(read, stateOf, wanted) {
  let last;
  const look = async () => {
    await sleep(5000);
    const value = await read();
    const state = stateOf(value);
    if (state !== last) say(`${Math.round(process.uptime())} s: ${(last = state)}`);
    return value;
  };
  return until(look, wanted, PATIENCE_MS);
}

async function finish({ name }) {
  const { error } = await follow(
    () => emulator.app(`/operations/${name}`),
    ({ title, status, stages, error = '' }) =>
      `${title}: ${status} ${error}${stages
        .filter(({ endTime }) => !endTime)
        .map((stage) => stage.name)
        .join(', ')}`,
    ({ status }) => status === 'DONE',
  );
  if (error) throw new Error(`${error}\n${await containerLogs()}`);
}

async function containerLogs() {
  const script =
    'for name in $(docker ps -a --format {{.Names}}); do echo "== $name"; docker logs -n 40 $name 2>&1; done';
  return (await exec('sh', ['-c', script])).stdout;
}

function container(name, script) {
  const size = { cpu: '250m', memory: String(LIMIT) };
  const command = ['sh', '-c', `{ ${script}; } >/dev/termination-log 2>&1`];
  return { name, image: TEST_IMAGE, command, resources: { requests: size, limits: { memory: size.memory } } };
}

/** Tries for some minutes, since DNS and the Service's rules come after the pod. */
function reach(name, host) {
  const get = `wget -T 5 -qO- http://${host}`;
  return container(name, `for _ in $(seq 24); do ${get} 2>/dev/null && exit; sleep 5; done; ${get}`);
}

function pod(name, containers) {
  const spec = { containers, restartPolicy: 'Never' };
  return { apiVersion: 'v1', kind: 'Pod', metadata: { name, labels: { app: name } }, spec };
}

const SERVICE = {
  apiVersion: 'v1',
  kind: 'Service',
  metadata: { name: 'web' },
  spec: { selector: { app: 'web' }, ports: [{ port: 80 }] },
};
const WEB = pod('web', [container('web', `echo -n hello >/tmp/index.html; httpd -h /tmp; ${IDLE[2]}`)]);
const PROBE = pod('probe', [
  container('limit', 'cat /sys/fs/cgroup/memory.max'),
  container('greedy', `dd if=/dev/zero of=/dev/null bs=$((2 * $(cat /sys/fs/cgroup/memory.max))) count=1`),
  reach('by-address', '$WEB_SERVICE_HOST'),
  reach('by-name', 'web.default.svc.cluster.local'),
]);

const stateOf = ({ metadata, status }) =>
  `${metadata.name} ${status.phase} [${(status.containerStatuses ?? []).map(({ state }) => state.waiting?.reason ?? state.terminated?.reason ?? 'Running').join()}]`;

beforeAll(async () => {
  emulator = await serve(dataDir, ['--runtime=docker']);
});

afterAll(async () => {
  await emulator?.end();
  rmSync(dataDir, { recursive: true });
});

test('the engine has cgroup v2, and nothing has loaded br_netfilter', async () => {
  expect(await docker('info', '--format={{.CgroupVersion}}')).toBe('2');
  expect(readFileSync('/proc/modules', 'utf8')).not.toContain('br_netfilter');
  expect(existsSync('/proc/sys/net/bridge')).toBe(false);
});

// Standard comes first: it has no network policy, whose rules could load br_netfilter and so hide its absence.
describe.each([
  ['Standard', ZONE, { initialNodeCount: 1, nodeConfig: { machineType: 'e2-standard-4' } }],
  ['Autopilot', REGION, { autopilot: { enabled: true } }],
])('%s', (mode, location, settings) => {
  const name = mode.toLowerCase();
  let kubectl, probed;

  /** The pods, once the probe has ended. */
  async function probe() {
    await until(() => kubectl.apply(SERVICE, WEB), Boolean, PATIENCE_MS);
    const watch = (wanted) =>
      follow(
        () => kubectl.items('pods', '--all-namespaces'),
        (pods) => pods.map(stateOf).join('; '),
        wanted,
      );
    const phase = (pods, wanted) => pods.find(({ metadata }) => metadata.name.startsWith(wanted))?.status.phase;
    await watch((pods) => phase(pods, 'web') === 'Running' && phase(pods, 'coredns') === 'Running');
    await until(() => kubectl.apply(PROBE), Boolean, PATIENCE_MS);
    const pods = await watch((all) => ['Succeeded', 'Failed'].includes(phase(all, 'probe')));
    return Object.fromEntries(pods.map((each) => [each.metadata.name, each]));
  }

  const pods = () => (probed ??= probe());
  const ending = async (part) =>
    (await pods()).probe.status.containerStatuses.find((each) => each.name === part).state.terminated;

  beforeAll(async () => {
    await finish(await emulator.beginCreate({ name, ...settings }, location));
    const file = join(dataDir, `kubeconfig-${name}`);
    writeFileSync(file, (await emulator.app(`${emulator.route(name, location)}/kubeconfig`)).text);
    kubectl = kubectlWith(file);
  });

  afterAll(async () => finish(await emulator.ok('DELETE', emulator.path(name, location))));

  test.runIf(mode === 'Standard')("a node is Ready, with its machine type's size", async () => {
    const [{ status }] = await kubectl.items('nodes');
    expect(status.conditions.find(({ type }) => type === 'Ready').status).toBe('True');
    expect([status.capacity.cpu, status.allocatable.cpu]).toEqual(['4', `${3920 - 239}m`]);
    expect(toUnits(status.capacity.memory)).toBe(16 * GIB - 387 * MIB);
    expect(toUnits(status.allocatable.memory)).toBe(16 * GIB - (387 + 2662 + 100 + 440) * MIB);
  });

  test('a pod runs, and sees its memory limit', async () => {
    const { limits } = (await pods()).probe.spec.containers[0].resources;
    expect(await ending('limit')).toMatchObject({ exitCode: 0, message: `${toUnits(limits.memory)}\n` });
  });

  test('a container that passes its memory limit is killed', async () => {
    // Not by its reason: containerd says Error for OOMKilled when it hears of the exit first.
    expect(await ending('greedy')).toMatchObject({ exitCode: 137 });
  });

  test.runIf(mode === 'Standard')(
    'with no network policy, a pod reaches a Service whose backend shares its node',
    async () => {
      const { web, probe: client } = await pods();
      expect((await emulator.cluster(name)).networkPolicy?.enabled).toBeFalsy();
      expect(client.spec.nodeName).toBe(web.spec.nodeName);
      expect(await ending('by-address')).toMatchObject({ exitCode: 0, message: 'hello' });
    },
  );

  test('a pod reaches a Service by name', async () => {
    expect(await ending('by-name')).toMatchObject({ exitCode: 0, message: 'hello' });
  });
});
