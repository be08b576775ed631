import type { CheckDefinition } from '../check.ts';
import { autopilotCluster, autopilotRefusal, autopilotService } from './autopilot.ts';
import { hostFolder, hostName } from './host.ts';
import { checkpoint } from './checkpoints.ts';
import { accelerator, computeClass } from './classes.ts';
import { backup } from './backup.ts';
import { identity } from './identity.ts';
import { gkeKinds, metrics } from './inside.ts';
import { engine, images } from './machine.ts';
import { bucketMount } from './mounts.ts';
import { dns, gateway, ingress, loadBalancer, otherNode, sameNode } from './network.ts';
import { secretMount } from './secrets.ts';
import { simulatedNodes } from './simulated.ts';
import { snapshot } from './snapshot.ts';
import { registry } from './registry.ts';
import { cluster, pod, volume } from './standard.ts';
import { statefulHa } from './stateful-ha.ts';

/** In the order in which they are shown. A feature adds its check here, after those that it needs. */
const SIDE_BY_SIDE: CheckDefinition[] = [
  engine,
  images,
  cluster,
  pod,
  sameNode,
  otherNode,
  dns,
  hostName,
  hostFolder,
  identity,
  volume,
  backup,
  snapshot,
  registry,
  gkeKinds,
  computeClass,
  accelerator,
  metrics,
  loadBalancer,
  ingress,
  gateway,
  autopilotCluster,
  autopilotRefusal,
  autopilotService,
  statefulHa,
  bucketMount,
  secretMount,
  simulatedNodes,
];

export const CHECKS: CheckDefinition[] = [...SIDE_BY_SIDE, checkpoint(SIDE_BY_SIDE)];
