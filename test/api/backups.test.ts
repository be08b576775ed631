import { anyUnpack } from '@bufbuild/protobuf/wkt';
import { Code, createClient } from '@connectrpc/connect';
import { createGrpcTransport, Http2SessionManager } from '@connectrpc/connect-node';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { nextBackupAt } from '../../core/apis/gke-backup/schedule.ts';
import { systemTest } from '../../core/apis/gke-backup/work/system.ts';
import { BackupPlanSchema } from '../../core/gke/generated/google/cloud/gkebackup/v1/backup_plan_pb.ts';
import { BackupForGKE } from '../../core/gke/generated/google/cloud/gkebackup/v1/gkebackup_pb.ts';
import { Operations } from '../../core/gke/generated/google/longrunning/operations_pb.ts';
import { Backups, PARENT } from '../support/backups.ts';
import { TestClock } from '../support/clock.ts';
import { startEmulator } from '../support/emulator.ts';
import { until } from '../support/until.ts';

const DAY = 86_400_000;
const ALL = { allNamespaces: true };
const CLUSTER = 'projects/demo/locations/us-central1-a/clusters/c';
const MERGE = { ...ALL, namespacedResourceRestoreMode: 'MERGE_SKIP_ON_CONFLICT' };
const clock = new TestClock();
let emulator, backups;

beforeAll(async () => {
  emulator = await startEmulator({ clock });
  backups = new Backups(emulator);
  await emulator.create({ name: 'c', initialNodeCount: 1 });
});
afterAll(() => emulator.dispose());

const get = (name) => emulator.ok('GET', `/v1/${name}`);
const patch = (name, mask, body) => emulator.ok('PATCH', `/v1/${name}?updateMask=${mask}`, body);
const remove = (name) => emulator.ok('DELETE', `/v1/${name}`);
const backupsOf = async (plan) => (await get(`${plan}/backups`)).backups ?? [];
const reason = (name) => `"reason":"${name}","domain":"gkebackup.googleapis.com"`;

test("a cluster's first plan turns its agent on, and backups need the agent", async () => {
  await emulator.create({ name: 'agent', initialNodeCount: 1 });
  const plan = await backups.plan(emulator.path('agent'), ALL);
  expect(await get(plan)).toMatchObject({ state: 'READY' });
  expect((await emulator.cluster('agent')).addonsConfig.gkeBackupAgentConfig).toEqual({ enabled: true });
  const update = { desiredAddonsConfig: { gkeBackupAgentConfig: {} } };
  await emulator.change('PUT', emulator.path('agent'), { update });
  await expect(backups.backUp(plan)).rejects.toThrow('Please ensure Backup for GKE is enabled for cluster agent.');
});

test.for([
  ['rbac.authorization.k8s.io', 'ClusterRole', 'drydock-demo', false],
  ['rbac.authorization.k8s.io', 'ClusterRole', 'drydock:demo', false],
  ['rbac.authorization.k8s.io', 'ClusterRole', 'system-upgrade', false],
  ['rbac.authorization.k8s.io', 'ClusterRoleBinding', 'k3s-notes', false],
  ['rbac.authorization.k8s.io', 'ClusterRole', 'system-node-critical', false],
  ['apiextensions.k8s.io', 'CustomResourceDefinition', 'ships.drydock.example.com', false],
  ['admissionregistration.k8s.io', 'ValidatingAdmissionPolicy', 'drydock-demo', false],
  ['scheduling.k8s.io', 'PriorityClass', 'system-critical', false],
  ['scheduling.k8s.io', 'PriorityClass', 'system-node-critical', true],
  ['rbac.authorization.k8s.io', 'ClusterRole', 'system:coredns', true],
  ['rbac.authorization.k8s.io', 'ClusterRoleBinding', 'drydock:developer', true],
  ['rbac.authorization.k8s.io', 'ClusterRole', 'drydock:agent', true],
  ['rbac.authorization.k8s.io', 'ClusterRole', 'drydock:pdcsi-node', true],
  ['apiextensions.k8s.io', 'CustomResourceDefinition', 'drydockproxies.internal.drydock.local', true],
  ['apiextensions.k8s.io', 'CustomResourceDefinition', 'addons.k3s.cattle.io', true],
  ['admissionregistration.k8s.io', 'MutatingAdmissionPolicy', 'drydock-neg-annotation', true],
  ['cloud.google.com', 'ComputeClass', 'autopilot-spot', true],
  ['cloud.google.com', 'ComputeClass', 'autopilot-mine', false],
])("in %s, whether the %s %s is the system's, and so left out of backups, is %s", ([group, kind, name, isSystem]) => {
  const { context } = emulator.host.manager;
  const cluster = context.store.clusters.list().find(({ key }) => key.name === 'c');
  expect(systemTest(context, cluster)({ apiVersion: `${group}/v1`, kind, metadata: { name } })).toBe(isSystem);
});

describe('a backup plan', () => {
  const kept = (days, backupSchedule) => ({ backupSchedule, retentionPolicy: { backupRetainDays: days } });
  const window = (duration) => ({ startTime: { hours: 1 }, duration, daily: true });
  test.for([
    [{ backupConfig: {} }, reason('INVALID_BACKUP_SCOPE')],
    [{ backupConfig: { allNamespaces: false } }, reason('INVALID_BACKUP_SCOPE')],
    [{ backupConfig: { selectedNamespaces: {} } }, reason('INVALID_BACKUP_SCOPE')],
    [{ backupConfig: { selectedNamespaceLabels: { resourceLabels: 1 } } }, reason('INVALID_BACKUP_SCOPE')],
    [{ backupConfig: { selectedNamespaces: { namespaces: ['../a'] } } }, 'valid Kubernetes namespace names'],
    [{ cluster: 'c' }, 'The value for cluster is invalid.'],
    [{ cluster: `${CLUSTER}2` }, reason('INVALID_CLUSTER_REFERENCE')],
    [{ backupSchedule: { cronSchedule: '0 3 * * *' } }, reason('MISSING_RETENTION_POLICY')],
    [kept(1, { cronSchedule: '0 0 3 * * *' }), reason('INVALID_CRON_SCHEDULE')],
    [kept(1, { cronSchedule: '0 3 30 2 *' }), reason('INVALID_CRON_SCHEDULE')],
    [kept(1, { cronSchedule: '0,55 * * * *' }), 'at least 10 minutes between backups'],
    [kept(16, { cronSchedule: '0 * * * *' }), 'It must be at most 15,'],
    [kept(1, { rpoConfig: { targetRpoMinutes: 59 } }), 'between 60 and 86400'],
    [kept(1, { rpoConfig: { targetRpoMinutes: 60, exclusionWindows: [window('2400s')] } }), 'under 40 minutes'],
    [kept(366), 'between 0 and 365'],
    [{ retentionPolicy: { backupRetainDays: 1, backupDeleteLockDays: 2 } }, 'at least backup_delete_lock_days'],
  ])('%j is refused', async ([more, words]) => {
    await expect(backups.plan(CLUSTER, ALL, more)).rejects.toThrow(words);
  });

  test('is changed by mask, within its locks', async () => {
    const plan = await backups.plan(CLUSTER, ALL, { retentionPolicy: { backupRetainDays: 5, locked: true } });
    const { etag } = await get(plan);
    const backupConfig = { selectedNamespaces: { namespaces: ['a'] } };
    await patch(plan, 'backupConfig.selectedNamespaces', { backupConfig, description: 'not in the mask', etag });
    expect(await get(plan)).toEqual(expect.not.objectContaining({ description: expect.anything() }));
    expect((await get(plan)).backupConfig).toEqual(backupConfig);
    await expect(patch(plan, 'description', { etag })).rejects.toThrow(reason('ETAG_MISMATCH'));
    await expect(patch(plan, 'cluster', { cluster: `${CLUSTER}2` })).rejects.toThrow('immutable field cluster.');
    await expect(patch(plan, 'retentionPolicy.locked', {})).rejects.toThrow(reason('LOCKED_RETENTION_POLICY'));
    await patch(plan, 'deactivated', { deactivated: true });
    expect((await get(plan)).state).toBe('DEACTIVATED');
    await expect(patch(plan, 'deactivated', {})).rejects.toThrow(reason('DEACTIVATED_BACKUP_PLAN'));
    await expect(backups.backUp(plan)).rejects.toThrow('CreateBackup is not allowed on a deactivated backup plan.');
    await remove(plan);
    expect(await emulator.send('GET', `/v1/${plan}`)).toMatchObject({ status: 404 });
  });
});

test('a backup keeps its lock and its days, which only grow', async () => {
  const plan = await backups.plan(CLUSTER, ALL, { retentionPolicy: { backupRetainDays: 3, backupDeleteLockDays: 1 } });
  const [locked, expiring] = [await backups.backUp(plan), await backups.backUp(plan, { retainDays: 4 })];
  expect(locked).toMatchObject({ state: 'SUCCEEDED', manual: true, retainDays: 3, deleteLockDays: 1 });
  await expect(remove(locked.name)).rejects.toThrow(`eligible for deletion after ${locked.deleteLockExpireTime}.`);
  await expect(remove(plan)).rejects.toThrow('has nested resources');
  await expect(patch(locked.name, 'deleteLockDays', {})).rejects.toThrow('at least its present 1');
  await expect(patch(expiring.name, 'retainDays', { retainDays: 2 })).rejects.toThrow('at least its present 4');
  clock.advance(DAY);
  await remove(locked.name);
  await patch(expiring.name, 'retainDays', { retainDays: 5 });
  clock.advance(3.5 * DAY);
  const later = await backups.backUp(plan);
  const { backups: listed } = await get(
    `projects/demo/locations/-/backupPlans/-/backups?orderBy=create_time desc&filter=retain_days>2`,
  );
  expect(listed.map(({ name }) => name)).toEqual([later.name, expiring.name]);
  clock.advance(DAY);
  await expect.poll(() => backupsOf(plan), { timeout: 60_000 }).toEqual([later]);
});

test('a schedule makes one backup for all that were missed, and none while paused', async () => {
  const schedule = { backupSchedule: { cronSchedule: '0 0 1 * *' }, retentionPolicy: { backupRetainDays: 365 } };
  const plan = await backups.plan(CLUSTER, ALL, schedule);
  const next = async () => (await get(plan)).backupSchedule.nextScheduledBackupTime;
  const succeeded = (count) =>
    until(
      () => backupsOf(plan),
      (all) => all.filter(({ state }) => state === 'SUCCEEDED').length === count,
    );
  expect(await next()).toMatch(/-01T00:00:00/);
  clock.advance(Date.parse(await next()) - clock.now());
  expect((await succeeded(1))[0].manual).toBeUndefined();
  await emulator.stop();
  clock.advance(100 * DAY);
  await emulator.start();
  expect(await succeeded(2)).toHaveLength(2);
  await patch(plan, 'backupSchedule.paused', { backupSchedule: { paused: true } });
  expect(await next()).toBeUndefined();
  clock.advance(100 * DAY);
  await backups.backUp(plan);
  expect(await backupsOf(plan)).toHaveLength(3);
});

test('a target RPO holds around an exclusion window', () => {
  const exclusionWindows = [{ startTime: { hours: 23 }, duration: '7200s', daysOfWeek: { daysOfWeek: ['MONDAY'] } }];
  const plan = { backupSchedule: { rpoConfig: { targetRpoMinutes: 240, exclusionWindows } } };
  const after = (time) => new Date(nextBackupAt(plan, Date.parse(time))).toISOString();
  expect(after('2030-01-07T20:30:00Z')).toBe('2030-01-07T22:55:00.000Z');
  expect(after('2030-01-07T22:55:00Z')).toBe('2030-01-08T02:55:00.000Z');
  expect(after('2030-01-08T20:30:00Z')).toBe('2030-01-09T00:30:00.000Z');
});

describe('a restore', () => {
  let backup;
  beforeAll(async () => {
    backup = await backups.backUp(await backups.plan(CLUSTER, ALL));
  });
  const kinds = (resourceKind) => ({ clusterResourceRestoreScope: { selectedGroupKinds: [{ resourceKind }] } });
  const [a, b] = [{ resourceKind: 'A' }, { resourceKind: 'B' }];
  const circle = [
    { satisfying: a, requiring: b },
    { satisfying: b, requiring: a },
  ];

  test.for([
    [ALL, reason('MISSING_NAMESPACED_RESOURCE_RESTORE_MODE')],
    [kinds('Widget'), reason('MISSING_CLUSTER_RESOURCE_CONFLICT_POLICY')],
    [
      { ...kinds('Node'), clusterResourceConflictPolicy: 'USE_EXISTING_VERSION' },
      'provided resource: Node for restore',
    ],
    [{ selectedNamespaces: { namespaces: ['kube-system'] } }, 'provided resource: kube-system for restore'],
    [{ ...MERGE, restoreOrder: { groupKindDependencies: circle } }, 'free of circular dependencies'],
  ])('plan with %j is refused', async ([config, words]) => {
    await expect(backups.restorePlan(backup, CLUSTER, config)).rejects.toThrow(words);
  });

  test.for([
    [{ volumeDataRestorePolicy: 'RESTORE_VOLUME_DATA_FROM_BACKUP' }, {}, reason('INVALID_VOLUME_DATA_RESTORE_POLICY')],
    [{}, { filter: { inclusionFilters: [{ name: 'a' }] } }, reason('UNSUPPORTED_MODE_FOR_RESTORE_FILTER')],
    [
      { transformationRules: [{ fieldActions: [{ op: 'REMOVE', path: '/a' }] }] },
      {},
      'does not emulate transformation',
    ],
    [
      { allNamespaces: undefined, selectedApplications: { namespacedNames: [{ name: 'a' }] } },
      {},
      'ProtectedApplication',
    ],
  ])('with %j and %j is refused', async ([config, body, words]) => {
    await expect(backups.restore(backup, CLUSTER, 'FAIL_ON_CONFLICT', config, body)).rejects.toThrow(words);
  });

  test("takes only its plan's backups, and goes with its plan only by force", async () => {
    const plan = await backups.restorePlan(backup, CLUSTER, MERGE);
    const other = await backups.backUp(await backups.plan(CLUSTER, ALL));
    await expect(backups.create(plan, 'restores', { backup: other.name })).rejects.toThrow(
      "restore plan's backup plan",
    );
    const restore = await backups.ended(await backups.create(plan, 'restores', { backup: backup.name }));
    expect(restore).toMatchObject({ state: 'SUCCEEDED', cluster: CLUSTER, restoreConfig: MERGE });
    await expect(remove(plan)).rejects.toThrow('has nested resources');
    await remove(`${plan}?force=true`);
    expect(await emulator.send('GET', `/v1/${restore.name}`)).toMatchObject({ status: 404 });
  });
});

test('a backup of applications is refused in words', async () => {
  const plan = await backups.plan(CLUSTER, {
    selectedApplications: { namespacedNames: [{ namespace: 'a', name: 'b' }] },
  });
  await expect(backups.backUp(plan)).rejects.toThrow('Drydock does not emulate ProtectedApplication');
});

test('gRPC serves the API and its operations', async ({ onTestFinished }) => {
  const sessionManager = new Http2SessionManager(emulator.endpoint);
  onTestFinished(() => sessionManager.abort());
  const transport = createGrpcTransport({ baseUrl: emulator.endpoint, sessionManager });
  const [client, operations] = [createClient(BackupForGKE, transport), createClient(Operations, transport)];
  const call = { headers: { authorization: `Bearer ${emulator.token}` } };
  const backupPlan = { cluster: CLUSTER, backupConfig: { backupScope: { case: 'allNamespaces', value: true } } };
  const { name } = await client.createBackupPlan({ parent: PARENT, backupPlanId: 'by-grpc', backupPlan }, call);
  const { done, result } = await operations.getOperation({ name }, call);
  const plan = anyUnpack(result.value, BackupPlanSchema);
  expect([done, plan.name]).toEqual([true, `${PARENT}/backupPlans/by-grpc`]);
  expect(await get(name)).toMatchObject({ done: true, metadata: { verb: 'create', target: plan.name } });
  await client.updateBackupPlan(
    { backupPlan: { name: plan.name, description: 'new' }, updateMask: { paths: ['description'] } },
    call,
  );
  expect(await client.getBackupPlan({ name: plan.name }, call)).toMatchObject({ description: 'new', cluster: CLUSTER });
  await client.deleteBackupPlan({ name: plan.name }, call);
  await expect(client.getBackupPlan({ name: plan.name }, call)).rejects.toMatchObject({ code: Code.NotFound });
  await expect(client.listBackupPlans({ parent: PARENT })).rejects.toMatchObject({ code: Code.Unauthenticated });
});
