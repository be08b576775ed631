import type { V1Container, V1PersistentVolumeClaim, V1Volume } from '@kubernetes/client-node';
import { eventually, type CheckDefinition } from '../check.ts';
import { apply, createCluster, NAMESPACE, nodeNames, STANDARD } from '../clusters.ts';
import { GREETING, runToEnd, serveWeb, WEB } from '../pods.ts';

export const CLUSTER_FIX =
  'Follow the advice in the cause. If it has none, give the engine at least 2 CPUs and 4 GiB, and let it run privileged containers.';

const FILE = '/data/greeting';
export const READ_GREETING = `assert.equal(fs.readFileSync('${FILE}', 'utf8'), '${GREETING}')`;

export const VOLUME_CLAIM: V1PersistentVolumeClaim = {
  apiVersion: 'v1',
  kind: 'PersistentVolumeClaim',
  metadata: { name: 'data' },
  spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } },
};

export function mounting(claimName: string): { volumes: V1Volume[]; container: Partial<V1Container> } {
  return {
    volumes: [{ name: 'data', persistentVolumeClaim: { claimName } }],
    container: { volumeMounts: [{ name: 'data', mountPath: '/data' }] },
  };
}

export const cluster: CheckDefinition = {
  name: 'cluster',
  needs: ['images'],
  fix: CLUSTER_FIX,
  async run(context) {
    const addonsConfig = { gkeBackupAgentConfig: { enabled: true } };
    const networkConfig = { gatewayApiConfig: { channel: 'CHANNEL_STANDARD' } } as const;
    const settings = { initialNodeCount: 2, addonsConfig, networkConfig };
    const { summary, warnings } = await createCluster(context, STANDARD, settings);
    return [`A Standard cluster of version ${summary.version} has ${summary.nodes} ready nodes.`, ...warnings].join(
      ' ',
    );
  },
};

export const pod: CheckDefinition = {
  name: 'pod',
  needs: ['cluster'],
  fix: 'Mend the warnings of `drydock doctor`: pods need cgroups, inotify instances and free disk. If wardenImage is set, it must hold Node.',
  async run(context) {
    const [node] = await nodeNames(context, STANDARD);
    await serveWeb(context, STANDARD, node);
    await eventually(context, async () => {
      const log = await context.emulator.kube(STANDARD).text(`${NAMESPACE}/pods/${WEB}/log`);
      if (!log.includes(GREETING)) throw new Error(`The log of pod ${WEB} lacks what it wrote.`);
    });
    return 'A pod runs, and its log can be read.';
  },
};

export const volume: CheckDefinition = {
  name: 'volume',
  needs: ['pod'],
  fix: "Free some of the engine's disk, and check that no security software stops containers from mounting folders.",
  async run(context) {
    await apply(context, STANDARD, VOLUME_CLAIM);
    const mounted = mounting('data');
    const [first, second] = await nodeNames(context, STANDARD);
    const write = `fs.writeFileSync('${FILE}', '${GREETING}')`;
    await runToEnd(context, STANDARD, { name: 'writer', node: first, run: [write], ...mounted });
    await runToEnd(context, STANDARD, { name: 'reader', node: second, run: [READ_GREETING], ...mounted });
    return 'What one pod wrote to a persistent volume, a pod on the other node read.';
  },
};
