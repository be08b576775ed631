import { UnstyledButton, VisuallyHidden } from '@mantine/core';
import type { ReactNode } from 'react';
import { GIB } from '../../../core/gke/quantity.ts';
import { plural } from '../../../core/gke/wording.ts';
import type { PodView } from '../../../core/protocol/live.ts';
import type { ClusterHealth, NodeView } from '../../../core/protocol/views.ts';
import { minorOf } from '../../../core/gke/catalog/versions.ts';
import { formatNumber } from '../../lib/format.ts';
import { requestsOf } from '../../lib/pods.ts';
import { Meter } from '../Meter.tsx';
import { Status } from '../Status.tsx';
import { stateOf, type Cargo } from './layout.ts';
import classes from './Node.module.css';
import { PodTiles } from './PodTiles.tsx';

/** What a node's pods request, against what the scheduler may give out. */
export function NodeMeters({ node, pods }: { node: NodeView; pods: PodView[] }): ReactNode {
  const [requested, limit] = [requestsOf(pods), node.allocatable];
  return (
    <span className={classes.meters}>
      <Meter
        label="CPU"
        text={`${formatNumber(requested.cpuMillis / 1000, 2)} / ${formatNumber(limit.cpuMillis / 1000, 2)}`}
        used={requested.cpuMillis}
        limit={limit.cpuMillis}
      />
      <Meter
        label="Memory"
        text={`${formatNumber(requested.memoryBytes / GIB, 1)} / ${formatNumber(limit.memoryBytes / GIB, 1)} GiB`}
        used={requested.memoryBytes}
        limit={limit.memoryBytes}
      />
    </span>
  );
}

interface NodeCardProps {
  node: NodeView;
  cargo: Cargo;
  /** Its cluster's. */
  health: ClusterHealth;
  onOpen: (name: string) => void;
}

export function NodeCard({ node, cargo, health, onOpen }: NodeCardProps): ReactNode {
  const [state, tone] = stateOf(node, health);
  const pods = cargo.byNode.get(node.name) ?? [];
  return (
    <UnstyledButton className={classes.node} data-tone={tone} onClick={() => onOpen(node.name)}>
      <VisuallyHidden>
        Node {node.name}: {state}, {plural(pods.length, 'pod')}, version {minorOf(node.version)}
        {node.simulated && ', simulated'}
        {node.outdated && ', to be replaced'}.
      </VisuallyHidden>
      <span className={classes.head} aria-hidden>
        <span className={classes.name} title={node.name}>
          {node.name.split('-').at(-1)}
        </span>
        <span className={classes.version} data-outdated={node.outdated || undefined} title={node.version}>
          {minorOf(node.version)} {node.outdated && 'old'}
        </span>
        <Status tone={tone}>{state}</Status>
      </span>
      {node.simulated && (
        <span className={classes.simulated} aria-hidden>
          Simulated
        </span>
      )}
      {node.state !== 'simulated' && <PodTiles pods={pods} cargo={cargo} cpuMillis={node.allocatable.cpuMillis} />}
      <span className={classes.hull}>
        <NodeMeters node={node} pods={pods} />
      </span>
    </UnstyledButton>
  );
}
