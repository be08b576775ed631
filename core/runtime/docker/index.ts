import { AGENT_NAME } from '../../protocol/agent.ts';
import type { Settings } from '../../protocol/settings.ts';
import type { Clock } from '../../timing/clock.ts';
import { EngineMonitor, type RuntimeChoice } from '../engine-monitor.ts';
import type { RegistrySource } from '../registry.ts';
import type { Engine, NodeProvider, Runtime } from '../runtime.ts';
import { createSimulatedNodes } from '../simulated/index.ts';
import { addressOf, internalEndpoint } from './addresses.ts';
import { agentPort, logs, memoryUsed } from './cluster/access.ts';
import { dockerCheckpoints } from './checkpoints/index.ts';
import { ensureControlPlane, type ControlPlaneWork } from './cluster/control-plane.ts';
import { ensureNode, haltNode, refreshNode, removeNode } from './cluster/nodes.ts';
import { offerPartImage, provideNodeParts } from './cluster/node-parts.ts';
import { headroomOf } from './cluster/headroom.ts';
import { checkFolder } from './cluster/host-folders.ts';
import { leaveMark, observe } from './cluster/observe.ts';
import { place } from './cluster/placement.ts';
import { prune, removeCluster, stopCluster } from './cluster/removal.ts';
import { DockerComponents } from './components.ts';
import { diskFolders } from './disks/folders.ts';
import { doctor } from './doctor.ts';
import { thisMachine } from './engine/discovery.ts';
import { removeAbandonedHelpers } from './engine/helper.ts';
import { EngineLink, type Session } from './engine/link.ts';
import { followAgent } from './engine/streams.ts';
import { watchEngine } from './engine/watch.ts';
import { listImages, prepareImages } from './images/cache.ts';
import { exportImages, importImages } from './images/files.ts';
import { clusterPrefix } from './labels.ts';
import { createRegistry } from './registry/index.ts';
import { settleLoads } from './registry/load.ts';

export interface DockerRuntimeOptions {
  installationId: string;
  settings: () => Settings;
  clock: Clock;
  choice: RuntimeChoice;
  /** The bundled code that runs in clusters. */
  source: (program: 'agent' | 'checkpoint' | 'node-part') => Promise<string>;
  registry: RegistrySource;
}

/** Turns a function of a session into a method that runs on whichever engine answers. */
function on<Args extends unknown[], Result>(
  link: EngineLink,
  task: (session: Session, ...args: Args) => Promise<Result>,
): (...args: Args) => Promise<Result> {
  return (...args) => link.use((session) => task(session, ...args));
}

function createEngine(link: EngineLink, components: DockerComponents, source: DockerRuntimeOptions['source']): Engine {
  return {
    status: () => link.status(),
    observe: on(link, observe),
    watch: (onChange, signal) => void watchEngine(link, onChange, signal),
    logs: on(link, logs),
    followAgent: (clusterId, onLine, signal) => void followAgent(link, clusterId, onLine, signal),
    agentPort: on(link, agentPort),
    memoryUsed: on(link, memoryUsed),
    disks: diskFolders(link),
    checkpoints: dockerCheckpoints(link, () => source('checkpoint')),
    components,
    images: {
      list: on(link, listImages),
      prepare: on(link, prepareImages),
      export: on(link, exportImages),
      import: on(link, importImages),
    },
    registry: createRegistry(link),
    nodeParts: {
      provide: (clusterId, files, programs) =>
        link.use(async (session) =>
          provideNodeParts(session, clusterId, { script: await source('node-part'), files, programs }),
        ),
      offerImage: on(link, offerPartImage),
    },
    doctor: (options) => doctor(link, options),
    checkFolder: on(link, checkFolder),
    mark: on(link, leaveMark),
    tidy: () => link.use((session) => removeAbandonedHelpers(session).then(() => settleLoads(session))),
    prune: on(link, prune),
  };
}

/** Touches neither the engine nor its client library until the first call. */
export function createDockerRuntime(options: DockerRuntimeOptions): Required<Runtime> & { monitor: EngineMonitor } {
  const { installationId, settings, clock, choice, source, registry } = options;
  const link = new EngineLink({ installationId, settings, registry }, thisMachine());
  const components = new DockerComponents(link, clock);
  const engine = createEngine(link, components, source);
  const monitor = new EngineMonitor(engine, choice);
  const controlPlanes = new Map<string, ControlPlaneWork>();
  const containers: NodeProvider = {
    ensure(cluster, node, work) {
      // Once seen, the control plane's outcome is kept: a node must not wait on one that has already failed.
      let seen = controlPlanes.get(cluster.id);
      const controlPlane = (): ControlPlaneWork | undefined => (seen = controlPlanes.get(cluster.id) ?? seen);
      return link.use((session) => ensureNode({ session, clock, cluster, work }, node, controlPlane));
    },
    refresh: on(link, refreshNode),
    halt: on(link, haltNode),
    remove: (cluster, name, signal) => link.use((session) => removeNode(session, cluster, name, { clock, signal })),
    observe: (clusterId) => monitor.observed(clusterId).nodes,
    headroom: () => headroomOf(monitor.status),
  };
  return {
    name: 'docker',
    place: on(link, place),
    internalEndpoint,
    networkName: clusterPrefix,
    agentAddress: (placement) => addressOf(placement, AGENT_NAME),
    ensureControlPlane(cluster, work) {
      const { promise: launched, resolve: onLaunched } = Promise.withResolvers<void>();
      const ready = link
        .use((session) => ensureControlPlane({ session, clock, cluster, work }, () => source('agent'), onLaunched))
        .finally(() => {
          onLaunched();
          if (controlPlanes.get(cluster.id)?.ready === ready) controlPlanes.delete(cluster.id);
        });
      controlPlanes.set(cluster.id, { launched, ready });
      return ready;
    },
    nodeProvider: () => containers,
    simulatedNodes: createSimulatedNodes(clock),
    stopCluster: (clusterId) => components.cancel(clusterId).then(() => on(link, stopCluster)(clusterId)),
    removeCluster: (clusterId) => components.cancel(clusterId).then(() => on(link, removeCluster)(clusterId)),
    engine,
    monitor,
  };
}
