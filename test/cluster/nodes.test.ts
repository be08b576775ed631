import { afterAll, beforeAll, expect, test } from 'vitest';
import { minorOf } from '../../core/gke/catalog/versions.ts';
import { GIB, MIB, toUnits } from '../../core/gke/quantity.ts';
import { addonImages } from '../../core/runtime/docker/image-names.ts';
import { START_SCRIPT } from '../../core/runtime/docker/specs/node-scripts.ts';
import { insideLab } from '../lab/control.ts';
import { PROJECT, REGION } from '../support/api.ts';
import { startEmulator } from '../support/emulator.ts';
import { docker } from '../support/exec.ts';
import { TEST_IMAGE } from '../support/kubectl.ts';
import { until } from '../support/until.ts';
import { deployment, readyPods } from '../support/workloads.ts';
import { PATIENTLY } from './patience.ts';

const [ZONE_A, ZONE_B] = [`${REGION}-a`, `${REGION}-b`];
const POOL_LABEL = 'cloud.google.com/gke-nodepool';
const BIG = {
  machineType: 'n2-standard-128',
  labels: { team: 'data' },
  taints: [{ key: 'dedicated', value: 'data', effect: 'NO_SCHEDULE' }],
};

const SAY_HELLO = 'echo hello >/tmp/index.html; exec httpd -f -p 8080 -h /tmp';

let emulator, kubectl, cluster, path, engineBefore;

const nodesOf = (pool) => kubectl.items('nodes', '-l', `${POOL_LABEL}=${pool}`);
const startOf = (container) => docker('inspect', '--format', '{{.State.StartedAt}}', container);

const networkOf = (container) => docker('inspect', '--format', '{{.HostConfig.NetworkMode}}', container);
const inPod = (app, script) => kubectl('exec', `deploy/${app}`, '--', 'sh', '-c', script);

async function engineContents() {
  const lists = [
    ['ps', '--all'],
    ['network', 'ls'],
    ['volume', 'ls'],
  ];
  return Promise.all(lists.map(async (list) => (await docker(...list, '--quiet')).split('\n').sort()));
}

beforeAll(async () => {
  engineBefore = await engineContents();
  emulator = await startEmulator({ runtime: 'docker' });
  const nodePools = [
    { name: 'web', initialNodeCount: 1, config: { machineType: 'e2-standard-4' } },
    { name: 'big', initialNodeCount: 1, locations: [ZONE_A], config: BIG },
  ];
  cluster = await emulator.create({ name: 'shop', locations: [ZONE_A, ZONE_B], nodePools }, REGION);
  kubectl = await emulator.kubectl('shop', REGION);
  path = emulator.path('shop', REGION);
});

afterAll(() => emulator?.dispose());

test("the only nodes are the pools', Ready and named, placed and labelled as on GKE", async () => {
  const nodes = await kubectl.items('nodes');
  const places = nodes.map(({ metadata }) => [
    metadata.labels[POOL_LABEL],
    metadata.labels['topology.kubernetes.io/zone'],
  ]);
  expect(places.map(String).sort()).toEqual([`big,${ZONE_A}`, `web,${ZONE_A}`, `web,${ZONE_B}`]);

  for (const [index, { metadata, spec, status }] of nodes.entries()) {
    const [pool, zone] = places[index];
    const machineType = pool === 'big' ? 'n2-standard-128' : 'e2-standard-4';
    expect(metadata.name).toMatch(new RegExp(`^gke-shop-${pool}-[0-9a-f]{8}-[a-z0-9]{4}$`));
    expect(spec.providerID).toBe(`gce://${PROJECT}/${zone}/${metadata.name}`);
    expect(metadata.annotations['container.googleapis.com/instance_id']).toMatch(/^\d+$/);
    expect(metadata.labels).toMatchObject({
      // Juju, among others, takes this label together with the pool's to mean GKE.
      'cloud.google.com/gke-os-distribution': 'cos',
      'cloud.google.com/machine-family': machineType.slice(0, 2),
      'node.kubernetes.io/instance-type': machineType,
      'beta.kubernetes.io/instance-type': machineType,
      'kubernetes.io/hostname': metadata.name,
      'topology.kubernetes.io/region': REGION,
      'topology.gke.io/zone': zone,
    });
    expect(Object.keys(metadata.labels).filter((key) => key.startsWith('node-role.'))).toEqual([]);
    expect(metadata.labels.team).toBe(pool === 'big' ? 'data' : undefined);
    // For some seconds Kubernetes may mark a new node with a taint of its own.
    expect((spec.taints ?? []).filter(({ key }) => key !== 'node.kubernetes.io/not-ready')).toEqual(
      pool === 'big' ? [{ key: 'dedicated', value: 'data', effect: 'NoSchedule' }] : [],
    );
    expect(status.conditions.find(({ type }) => type === 'Ready').status).toBe('True');
  }
});

test("a node has its machine type's capacity, less what GKE reserves and its own pods request", async () => {
  const [{ status }] = await nodesOf('web');
  expect([status.capacity.cpu, status.allocatable.cpu, status.allocatable.pods]).toEqual([
    '4',
    `${3920 - 239}m`,
    '110',
  ]);
  // The kernel keeps 387 MiB.
  expect(toUnits(status.capacity.memory)).toBe(16 * GIB - 387 * MIB);
  // A quarter of 4 GiB, a fifth of 4 and a tenth of 8, 100 MiB for eviction, and GKE's own pods.
  expect(toUnits(status.allocatable.memory)).toBe(16 * GIB - (387 + 2662 + 100 + 440) * MIB);
  // The disk is the engine's, so a small one leaves less than the 49 GiB that GKE leaves of 100.
  const onEngineDisk = toUnits(status.capacity['ephemeral-storage']) - 256 * MIB;
  expect(toUnits(status.allocatable['ephemeral-storage'])).toBe(Math.min(49 * GIB, onEngineDisk));
  expect((await emulator.detail('shop', REGION)).warnings).toEqual([]);
});

test('a pod that asks for more than the host has runs on a node that is large enough', async () => {
  const container = { resources: { requests: { cpu: '120', memory: '450Gi' } } };
  await kubectl.apply(deployment('huge', { container, tolerations: [{ key: 'dedicated', operator: 'Exists' }] }));
  const [pod] = await readyPods(kubectl, 'huge');
  expect(pod.spec.nodeName).toMatch(/^gke-shop-big-/);
});

test("the kubeconfig's user is an administrator outside system:masters", async () => {
  const { status } = JSON.parse(await kubectl('auth', 'whoami', '-o', 'json'));
  expect(status.userInfo).toMatchObject({ username: 'developer@drydock.local', groups: ['system:authenticated'] });
  expect(await kubectl('auth', 'can-i', '*', '*')).toBe('yes');
});

test('k3s runs the very add-on images that Drydock caches for it', async () => {
  const expected = addonImages(minorOf(cluster.currentMasterVersion));
  const read = () => kubectl.items('deployments', '-n', 'kube-system');
  const deployments = await until(read, ({ length }) => length >= expected.length);
  expect(deployments.map(({ spec }) => spec.template.spec.containers[0].image)).toEqual(expected);
});

test("pods resolve what the engine does, such as a container of the user's on the cluster's network", async () => {
  const [{ metadata }] = await nodesOf('web');
  const network = await networkOf(metadata.name);
  await docker('run', '--detach', '--name=database', `--network=${network}`, TEST_IMAGE, 'sh', '-c', SAY_HELLO);
  try {
    // The first asks the cluster's DNS. The second has the node's network, and asks the engine itself.
    await kubectl.apply(deployment('on-host', { hostNetwork: true, terminationGracePeriodSeconds: 0 }));
    for (const app of ['huge', 'on-host']) {
      await expect.poll(() => inPod(app, 'wget -q -T 2 -O - http://database:8080'), PATIENTLY).toBe('hello');
    }
    // An answer that is too long for UDP is asked for again over TCP. This is the question `database. A`.
    const question = String.raw`\0\32\0\1\1\0\0\1\0\0\0\0\0\0\10database\0\0\1\0\1`;
    const server = `$(awk '/^nameserver/ { print $2; exit }' /etc/resolv.conf)`;
    const answer = await inPod(
      'on-host',
      `{ printf '${question}'; sleep 2; } | nc ${server} 53 | tail -c 4 | od -An -tu1`,
    );
    const address = await docker(
      'inspect',
      '--format={{range .NetworkSettings.Networks}}{{.IPAddress}}{{end}}',
      'database',
    );
    expect(answer.split(/\s+/).join('.')).toBe(address);
  } finally {
    await docker('rm', '--force', 'database');
  }
});

test("a pod that asks for AppArmor's default profile runs", async () => {
  const securityContext = { appArmorProfile: { type: 'RuntimeDefault' } };
  await kubectl.apply(deployment('guarded', { securityContext, terminationGracePeriodSeconds: 0 }));
  const [{ metadata }] = await readyPods(kubectl, 'guarded');
  expect(metadata.annotations).toEqual({ 'drydock/apparmor': 'RuntimeDefault is not enforced' });
});

// The stand-in's containerd is too old for hostUsers: false, so this makes the mounts that runc would make.
test.runIf(insideLab())('a pod with a user namespace of its own can mount /proc and /sys', async () => {
  const [{ metadata }] = await nodesOf('web');
  const unshare = ['busybox', 'unshare', '--map-root-user', '--mount', '--pid', '--net', '--fork'];
  const script =
    'mount -t proc proc /proc && mount -t sysfs sysfs /sys && cat /proc/1/comm && ls /sys/class/net/lo/mtu';
  expect(await docker('exec', metadata.name, ...unshare, 'sh', '-c', `${script}; true`)).toBe(
    'sh\n/sys/class/net/lo/mtu',
  );
});

test("changed labels and taints apply in place, spare a user's own, and survive a restart", async () => {
  const { name } = (await nodesOf('big'))[0].metadata;
  await kubectl('label', 'node', name, 'mine=yes');
  await kubectl('taint', 'node', name, 'mine:PreferNoSchedule');
  const started = await startOf(name);
  await emulator.change('PUT', `${path}/nodePools/big`, { labels: { labels: { tier: 'gold' } }, taints: {} });
  expect(await startOf(name)).toBe(started);

  // The engine does this by itself after a reboot, and k3s then sets the labels of its configuration again.
  // Drydock is closed meanwhile, as it would take a slow restart for a fault and replace the container.
  await emulator.stop();
  await docker('restart', name);
  await emulator.start();
  expect(await docker('exec', name, 'cat', '/etc/rancher/k3s/config.yaml')).not.toContain('team=');
  const { metadata, spec } = await kubectl.get('node', name);
  expect([metadata.labels.team, metadata.labels.tier, metadata.labels.mine]).toEqual([undefined, 'gold', 'yes']);
  expect(spec.taints.map(({ key }) => key).filter((key) => !key.includes('kubernetes.io'))).toEqual(['mine']);
});

test('a node works on a host with ZFS, without br_netfilter, and with 1024 open files', async () => {
  const { name } = (await nodesOf('big'))[0].metadata;
  const host = [
    'touch /dev/zfs',
    'echo 0 >/proc/sys/net/bridge/bridge-nf-call-iptables',
    'mount -t tmpfs tmpfs /proc/sys/net/bridge',
    'ulimit -Sn 1024',
  ];
  await emulator.stop();
  await docker('exec', name, 'sed', '-i', `1i ${host.join('; ')}`, START_SCRIPT);
  await docker('restart', name);

  const here = { nodeName: name, terminationGracePeriodSeconds: 0 };
  const spec = { selector: { app: 'near' }, ports: [{ port: 80, targetPort: 8080 }] };
  try {
    await kubectl.apply(
      deployment('near', { container: { command: ['sh', '-c', SAY_HELLO] }, ...here }),
      deployment('neighbour', here),
      { apiVersion: 'v1', kind: 'Service', metadata: { name: 'near' }, spec },
    );
    await expect.poll(() => inPod('neighbour', 'wget -q -T 2 -O - http://near'), PATIENTLY).toBe('hello');
    expect(Number(await inPod('neighbour', 'ulimit -Sn'))).toBeGreaterThan(4000);
  } finally {
    await emulator.start();
  }
});

test("a node that another version started keeps running, and has this one's script for its next start", async () => {
  const [{ metadata }] = await nodesOf('web');
  const script = () => docker('exec', metadata.name, 'cat', START_SCRIPT);
  const [current, started] = [await script(), await startOf(metadata.name)];
  await docker('exec', metadata.name, 'sed', '-i', '/physdev/d', START_SCRIPT);
  expect(await script()).not.toBe(current);
  emulator.host.manager.context.store.clusters.setState(cluster.id, { provisionedWith: 'another version' });
  await expect.poll(script, PATIENTLY).toBe(current);
  await until(
    () => emulator.app('/operations'),
    (all) => all.every(({ status }) => status === 'DONE'),
  );
  expect(await startOf(metadata.name)).toBe(started);
});

test('network policy is enforced only while GKE would enforce it', async () => {
  await emulator.change('DELETE', `${path}/nodePools/big`);
  const container = { command: ['sh', '-c', SAY_HELLO] };
  const inZone = (zone) => ({
    nodeSelector: { 'topology.kubernetes.io/zone': zone },
    terminationGracePeriodSeconds: 0,
  });
  await kubectl.apply(
    {
      apiVersion: 'networking.k8s.io/v1',
      kind: 'NetworkPolicy',
      metadata: { name: 'closed' },
      spec: { podSelector: { matchLabels: { app: 'closed' } }, policyTypes: ['Ingress'] },
    },
    ...['open', 'closed'].map((name) => deployment(name, { container, ...inZone(ZONE_A) })),
    deployment('client', inZone(ZONE_B)),
  );
  // Only a connection that is dropped or refused counts as blocked, and only while the pod answers on its own loopback.
  const attempt = async (from, address) => {
    const outcome = await inPod(from, `wget -q -T 2 -O - http://${address}:8080 2>&1 || true`);
    return /timed out|Terminated|Connection refused/.test(outcome) ? 'blocked' : outcome;
  };
  const traffic = async () => {
    const [[open], [closed]] = await Promise.all(['open', 'closed'].map((app) => readyPods(kubectl, app)));
    return {
      open: await attempt('client', open.status.podIP),
      closed: await attempt('client', closed.status.podIP),
      closedToItself: await attempt('closed', '127.0.0.1'),
    };
  };
  const expectEnforced = async (enforced) => {
    const expected = { open: 'hello', closed: enforced ? 'blocked' : 'hello', closedToItself: 'hello' };
    await expect.poll(traffic, PATIENTLY).toEqual(expected);
    // Rules that were only late would be in place by now.
    expect(await traffic()).toEqual(expected);
  };

  await expectEnforced(false);
  await emulator.change('POST', `${path}:setAddons`, { addonsConfig: { networkPolicyConfig: { disabled: false } } });
  await expectEnforced(false);
  await emulator.change('POST', `${path}:setNetworkPolicy`, { networkPolicy: { enabled: true, provider: 'CALICO' } });
  await expectEnforced(true);
  await emulator.change('POST', `${path}:setNetworkPolicy`, { networkPolicy: { enabled: false } });
  await expectEnforced(false);
});

test('a container that dies fails its operation with its last log lines', async () => {
  await emulator.app('/settings', { k3sImages: { [minorOf(cluster.currentMasterVersion)]: TEST_IMAGE } });
  const addition = await emulator.ok('POST', `${path}/nodePools`, {
    nodePool: { name: 'doomed', initialNodeCount: 1 },
  });
  expect(await emulator.outcome(addition)).toMatch(
    /Node gke-shop-doomed-\S+ exited with code 127\..*iptables-restore: not found/s,
  );

  const creation = await emulator.beginCreate({ name: 'doomed', nodePools: [{ name: 'empty' }] });
  expect(await emulator.outcome(creation)).toMatch(/The control plane exited with code 127\..*\/bin\/k3s: not found/s);
});

test('a pool that cannot be mended is tried again, and keeps one entry in the list', async () => {
  const repairs = async () =>
    (await emulator.app('/operations')).filter(({ title }) => title === 'Repair pool "doomed"');
  const [first] = await until(repairs, ([one]) => one?.error);
  const later = await until(repairs, ([one]) => one.error && one.name !== first.name);
  expect(later).toMatchObject([
    { error: expect.stringMatching(/exited with code 127\..*iptables-restore: not found/s) },
  ]);
});

test('deleting the clusters, the failed one too, leaves no container, network or volume', async () => {
  await Promise.all([path, emulator.path('doomed')].map((target) => emulator.change('DELETE', target)));
  expect(await engineContents()).toEqual(engineBefore);
});
