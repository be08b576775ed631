import { randomUUID } from 'node:crypto';
import { mkdirSync, mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { replaceDisks } from '../../core/agent/checkpoint/disks.ts';
import { renewLeases } from '../../core/agent/checkpoint/leases.ts';
import { bodyOf, identityOf, withField } from '../../core/agent/checkpoint/objects.ts';
import { planReset } from '../../core/agent/checkpoint/plan.ts';
import { encode } from '../../core/agent/checkpoint/wire.ts';
import { DiskData } from '../../core/clusters/disks/data.ts';
import { DISKS, HOMES } from '../../core/clusters/disks/records.ts';
import { foreignFolders, noteDisks, putBackDisks } from '../../core/clusters/disks/saved.ts';
import { openStore } from '../../core/store/store.ts';
import { folderOf } from '../../core/protocol/disks.ts';

/** A built-in kind as the API server stores it. */
function stored(key, { uid = randomUUID(), owner, deleting, spec = '', phase = '', ...entry } = {}) {
  const metadata = encode(
    [5, uid],
    ...(deleting ? [[9, encode([1, 1n])]] : []),
    ...(owner ? [[13, encode([4, owner])]] : []),
  );
  const body = encode([1, metadata], [2, spec], [3, encode([1, phase], [6, '10.0.0.9'], [9, 'Burstable'])]);
  const value = Buffer.concat([Buffer.from('k8s\0'), encode([1, encode([1, 'v1'])], [2, body])]);
  return { key: `/registry/${key}`, value, createRevision: 1n, modRevision: 7n, leased: false, ...entry };
}
const uidOf = ({ value }) => identityOf(value).uid;
const plan = (saved, present) => planReset({ revision: 100n, entries: saved }, { revision: 200n, entries: present });
const keys = (entries) => entries.map(({ key }) => key);

test('what is unchanged is not written, what changed is written in place, and what came later goes', () => {
  const [same, changed, later] = ['same', 'changed', 'later'].map((name) => stored(`secrets/a/${name}`));
  const now = stored('secrets/a/changed', { uid: uidOf(changed), spec: 'other' });
  expect(plan([same, changed], [same, now, later])).toEqual({
    deletions: [later.key],
    writes: [{ key: changed.key, value: changed.value, revision: 7n }],
    spared: [],
  });
});

test.each(['gone', 'being deleted'])(
  'an owner that is %s comes back with a new UID, which what it owns follows',
  (state) => {
    const owner = stored('deployments/a/web');
    const metadata = { uid: randomUUID(), name: `for-${uidOf(owner)}`, ownerReferences: [{ uid: uidOf(owner) }] };
    const custom = { ...stored('example.com/widgets/a/w'), value: Buffer.from(JSON.stringify({ metadata })) };
    const set = stored('replicasets/a/web', { owner: uidOf(owner) });
    const present = state === 'gone' ? [] : [stored('deployments/a/web', { uid: uidOf(owner), deleting: true })];
    const { deletions, writes } = plan([owner, custom, set], present);
    const renewed = uidOf(writes[0]);
    expect(renewed).not.toBe(uidOf(owner));
    expect(JSON.parse(writes[1].value).metadata).toEqual({ ...metadata, ownerReferences: [{ uid: renewed }] });
    expect(identityOf(writes[2].value)).toMatchObject({ uid: uidOf(set), owners: [renewed] });
    expect(deletions).toEqual(keys(present));
  },
);

test('a running pod starts afresh, a finished one does not, and a system pod runs on while its settings hold', () => {
  const pods = [
    stored('pods/a/web', { phase: 'Running' }),
    stored('pods/a/job', { phase: 'Succeeded' }),
    stored('pods/kube-system/dns', { phase: 'Running' }),
  ];
  const { deletions, writes, spared } = plan(pods, pods);
  expect([deletions, keys(writes), spared]).toEqual([[pods[0].key], [pods[0].key], [uidOf(pods[2])]]);
  expect(uidOf(writes[0])).not.toBe(uidOf(pods[0]));
  expect(bodyOf(writes[0].value).bytes(3)).toEqual(encode([1, 'Pending'], [9, 'Burstable']));
  expect(plan(pods, [...pods, stored('configmaps/kube-system/coredns-custom')]).spared).toEqual([]);
});

test('the present credentials, heartbeats and status of nodes stay', () => {
  const at = (spec) => [
    stored('secrets/kube-system/k3s-serving', { spec }),
    stored('leases/kube-node-lease/n', { spec }),
    stored('configmaps/kube-system/kube-root-ca.crt', { spec, uid: 'ca' }),
    stored('minions/n', { spec, phase: spec }),
  ];
  const present = at('new');
  const { deletions, writes } = plan(
    [...at('old'), stored('configmaps/gone/kube-root-ca.crt', { spec: 'old' })],
    present,
  );
  const [node, authority] = writes.map(({ value }) => bodyOf(value));
  expect([deletions, writes.length, uidOf(writes[0])]).toEqual([[], 2, uidOf(present[3])]);
  expect([node.text(2), node.child(3).text(1), authority.text(2)]).toEqual(['old', 'new', 'new']);
});

test('only later events go, and a changed EndpointSlice is made again', () => {
  const event = (name, createRevision) => stored(`events/a/${name}`, { leased: true, createRevision });
  const slice = (spec) => stored('endpointslices/a/web', { uid: 'slice', spec });
  const { deletions, writes } = plan(
    [event('expired', 9n), slice('old')],
    [event('early', 99n), event('late', 101n), slice('new')],
  );
  expect(deletions).toEqual(['/registry/events/a/late', slice('').key]);
  expect(writes).toEqual([{ key: slice('').key, value: slice('old').value }]);
});

test("disks are refilled in place, and of the later ones only the cluster's own are removed", () => {
  const folder = mkdtempSync(join(tmpdir(), 'drydock-disks-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const path of ['pvc-a.1/junk', 'pvc-later.2/rows', 'by-hand.3/rows', 'pvc-lent.4/rows', '_reset/pvc-a.1/rows']) {
    mkdirSync(join(folder, path, '..'), { recursive: true });
    writeFileSync(join(folder, path), '');
  }
  const { ino } = statSync(join(folder, 'pvc-a.1'));
  const made = ['pvc-a', 'pvc-later'].map((name) =>
    stored(`persistentvolumes/${name}`, { spec: 'pv.kubernetes.io/provisioned-by' }),
  );
  replaceDisks(
    folder,
    { revision: 1n, entries: [...made, stored('persistentvolumes/pvc-lent')] },
    { lent: [], away: [] },
  );
  expect(readdirSync(folder).sort()).toEqual(['by-hand.3', 'pvc-a.1', 'pvc-lent.4']);
  expect([readdirSync(join(folder, 'pvc-a.1')), statSync(join(folder, 'pvc-a.1')).ino]).toEqual([['rows'], ino]);
});

test('a disk that was kept from another cluster stays, though its volume looks provisioned, and one that has left stays away', async () => {
  const dataDir = mkdtempSync(join(tmpdir(), 'drydock-disks-'));
  const store = openStore(join(dataDir, 'records.db'));
  onTestFinished(() => {
    store.close();
    rmSync(dataDir, { recursive: true });
  });
  const [folder, path] = [join(dataDir, 'volume'), 'projects/p/zones/z/disks/pvc-kept'];
  mkdirSync(join(folder, 'pvc-later.2'), { recursive: true });
  store.resources.put(DISKS, path, { id: '1', selfLink: path, status: 'READY' });
  const left = 'projects/p/zones/z/disks/left';
  store.resources.put(DISKS, left, { id: '2', selfLink: left });
  mkdirSync(join(folder, '_reset', folderOf(left)), { recursive: true });
  const data = new DiskData(store, dataDir, () => ({ write: async (_cluster, name) => mkdirSync(join(folder, name)) }));
  const kept = await data.bringIn('c', path);
  const entries = ['pvc-kept', 'pvc-later'].map((name) =>
    stored(`persistentvolumes/${name}`, { spec: 'pv.kubernetes.io/provisioned-by' }),
  );
  replaceDisks(folder, { revision: 1n, entries }, foreignFolders(store, 'c'));
  expect(readdirSync(folder)).toEqual([kept]);
});

test('a disk that was made anew under a saved name keeps its data and its record', () => {
  const folder = mkdtempSync(join(tmpdir(), 'drydock-disks-'));
  const store = openStore(join(folder, 'records.db'));
  onTestFinished(() => {
    store.close();
    rmSync(folder, { recursive: true });
  });
  const [path, checkpoint] = ['projects/p/zones/z/disks/data', { clusterId: 'c', id: 'first' }];
  const make = (id) => {
    store.resources.put(DISKS, path, { id, selfLink: path });
    store.resources.put(HOMES, path, { path, id, clusterId: 'c', folder: folderOf(path), isLent: true, users: [] });
  };
  make('1');
  noteDisks(store, checkpoint, []);
  expect(foreignFolders(store, 'c', 'first').away).toEqual([]);
  make('2');
  expect(foreignFolders(store, 'c', 'first')).toEqual({ lent: [folderOf(path)], away: [folderOf(path)] });
  putBackDisks(store, checkpoint);
  expect([store.resources.get(DISKS, path).id, store.resources.get(HOMES, path).id]).toEqual(['2', '2']);
});

test("only a paused node's lease is renewed, and only its time changes", async () => {
  const spec = (seconds) => encode([1, 'holder'], [2, 40n], [4, encode([1, seconds])]);
  const leases = ['paused', 'down'].map((node) => stored(`leases/kube-node-lease/${node}`, { spec: spec(5n) }));
  const writes = [];
  const datastore = {
    get: async (key) => leases.find((lease) => lease.key === key),
    put: async (...write) => writes.push(write),
  };
  await renewLeases(datastore, ['unregistered', 'paused'], 65_500);
  expect(writes).toEqual([[leases[0].key, withField(leases[0].value, 2, spec(65n)), 7n]]);
});
