import type { KubernetesObject, V1Node, V1PodSpec } from '@kubernetes/client-node';
import { messageOf } from '../../gke/errors.ts';
import { ignoreStatus, type KubernetesApi } from '../../kube/api.ts';
import { ensureObject } from '../../kube/managed-objects.ts';
import { NODES } from '../../kube/resources.ts';
import { NODE_PART_DIR, NODE_PART_SCRIPT } from '../../protocol/agent.ts';
import { isSimulated } from '../../protocol/simulated.ts';
import { reconcileEach } from '../../timing/each.ts';
import { addonCluster } from '../cluster-spec.ts';
import type { NodePart } from './addon.ts';
import type { Scope } from './context.ts';

const RBAC = 'rbac.authorization.k8s.io';
const KUBELET_DIR = '/var/lib/kubelet';

function labelOf({ name }: NodePart): string {
  return `drydock.local/${name}`;
}

/** The name of its ClusterRole, and of that role's binding. */
export function roleOf({ name }: Pick<NodePart, 'name'>): string {
  return `drydock:${name}`;
}

function podSpec(addon: string, part: NodePart, { folder, image }: { folder: string; image: string }): V1PodSpec {
  const own = (part.hostPaths ?? []).map((path, index) => ({ name: `host-${index}`, path }));
  const container = {
    name: addon,
    image,
    imagePullPolicy: 'IfNotPresent',
    command: ['node', `${NODE_PART_DIR}/${NODE_PART_SCRIPT}`, addon],
    env: [{ name: 'NODE_NAME', valueFrom: { fieldRef: { fieldPath: 'spec.nodeName' } } }],
    securityContext: { privileged: true, runAsUser: 0 },
    volumeMounts: [
      { name: 'kubelet', mountPath: KUBELET_DIR, mountPropagation: 'Bidirectional' },
      { name: 'part', mountPath: NODE_PART_DIR, readOnly: true },
      ...own.map(({ name, path }) => ({ name, mountPath: path })),
    ],
  };
  return {
    serviceAccountName: part.name,
    priorityClassName: 'system-node-critical',
    nodeSelector: { [labelOf(part)]: 'true' },
    tolerations: [{ operator: 'Exists' }],
    containers: [container],
    volumes: [
      { name: 'kubelet', hostPath: { path: KUBELET_DIR } },
      { name: 'part', hostPath: { path: folder } },
      ...own.map(({ name, path }) => ({ name, hostPath: { path } })),
    ],
  };
}

function partObjects({ name, rights }: NodePart, spec: V1PodSpec): (KubernetesObject & Record<string, unknown>)[] {
  const metadata = { name, namespace: 'kube-system' };
  const role = { name: roleOf({ name }) };
  const labels = { 'k8s-app': name };
  return [
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata },
    { apiVersion: `${RBAC}/v1`, kind: 'ClusterRole', metadata: role, rules: rights },
    {
      apiVersion: `${RBAC}/v1`,
      kind: 'ClusterRoleBinding',
      metadata: role,
      roleRef: { apiGroup: RBAC, kind: 'ClusterRole', ...role },
      subjects: [{ kind: 'ServiceAccount', ...metadata }],
    },
    {
      apiVersion: 'apps/v1',
      kind: 'DaemonSet',
      metadata,
      // A new pod would cut off the mounts that the old one serves.
      spec: {
        selector: { matchLabels: labels },
        updateStrategy: { type: 'OnDelete' },
        template: { metadata: { labels }, spec },
      },
    },
  ];
}

/** Gives an add-on's `runOnNodes`. A DaemonSet runs the part, so it comes back while the app is closed. */
export function nodePartRunner(scope: Scope, kube: KubernetesApi): (nodes: V1Node[]) => Promise<void> {
  const { base, addon, clusterId } = scope;
  const { nodeParts } = base.monitor.engine;
  let installed = false;

  async function install(part: NodePart): Promise<void> {
    const record = base.store.clusters.get(clusterId);
    if (!record) return;
    const files = { [`${addon}.json`]: JSON.stringify(part.config(addonCluster(base, record))) };
    const spec = podSpec(addon, part, await nodeParts.provide(clusterId, files, part.programs ?? []));
    for (const object of partObjects(part, spec)) await ensureObject(kube, { object, mode: 'Reconcile' });
    installed = true;
  }

  return async (all) => {
    // A simulated pod mounts nothing.
    const nodes = all.filter((node) => !isSimulated(node));
    const part = base.addons.find(({ name }) => name === addon)?.nodePart;
    if (!part || nodes.length === 0) return;
    if (!installed) await install(part);
    const without = nodes.filter(({ metadata }) => !metadata?.labels?.[labelOf(part)]);
    await reconcileEach(without, async ({ metadata: { name = '' } = {} }) => {
      await nodeParts
        .offerImage(clusterId, name)
        .catch((error: unknown) => base.log(`Node ${name} has to pull the image of ${part.name}: ${messageOf(error)}`));
      await kube
        .patch(`${NODES.path}/${name}`, { metadata: { labels: { [labelOf(part)]: 'true' } } })
        .catch(ignoreStatus(404));
    });
  };
}
