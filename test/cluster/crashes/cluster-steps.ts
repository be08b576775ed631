import { writeFileSync } from 'node:fs';
import { expect } from 'vitest';
import { CLUSTER } from './scene.ts';

const pool = (api) => `${api.path(CLUSTER)}/nodePools/web`;

/** The check for an operation, which must end well. `then` notes what it has brought about. */
export function ending(scene, operation, then) {
  return async (killedAt) => {
    await scene.server.finish(operation);
    const { endTime, notice } = await scene.server.app(`/operations/${operation.name}`);
    await then(notice);
    return Date.parse(endTime) > killedAt;
  };
}

export const create = {
  name: 'create',
  withinMs: 7000,
  async begin(scene) {
    const addonsConfig = { gkeBackupAgentConfig: { enabled: true } };
    const cluster = { name: CLUSTER, addonsConfig, nodePools: [{ name: 'web', initialNodeCount: 1 }] };
    return ending(scene, await scene.server.beginCreate(cluster), async () => {
      writeFileSync(scene.kubeconfig, (await scene.server.app(`${scene.server.route(CLUSTER)}/kubeconfig`)).text);
      scene.machineTypes = ['e2-medium'];
    });
  },
};

export const resize = {
  name: 'resize',
  withinMs: 2500,
  async begin(scene) {
    const operation = await scene.server.ok('POST', `${pool(scene.server)}:setSize`, { nodeCount: 2 });
    return ending(scene, operation, () => scene.machineTypes.push(scene.machineTypes[0]));
  },
};

export const upgrade = {
  name: 'upgrade',
  withinMs: 10_000,
  async begin(scene) {
    const operation = await scene.server.ok('PUT', pool(scene.server), { machineType: 'e2-standard-2' });
    return ending(scene, operation, async () => {
      scene.machineTypes.fill('e2-standard-2');
      scene.node = (await scene.server.detail(CLUSTER)).nodes[0].name;
    });
  },
};

/** As on GKE, the application's disk outlives the cluster. */
export const remove = {
  name: 'delete',
  withinMs: 2000,
  async begin(scene) {
    const [{ id }] = await scene.disks();
    return ending(scene, await scene.server.ok('DELETE', scene.server.path(CLUSTER)), async () => {
      expect(await scene.disks()).toMatchObject([{ id, status: 'READY' }]);
      scene.archives.set(`disks/${id}.tar`, scene.ledger.files);
      Object.assign(scene, { machineTypes: [], ledger: undefined });
    });
  },
};
