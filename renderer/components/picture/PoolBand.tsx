import { Badge, Group } from '@mantine/core';
import type { ReactNode } from 'react';
import { isSpotPool } from '../../../core/gke/cluster-features.ts';
import type { NodePool } from '../../../core/gke/model.ts';
import { plural } from '../../../core/gke/wording.ts';
import type { ClusterDetail, NodeView } from '../../../core/protocol/views.ts';
import { formatNumber } from '../../lib/format.ts';
import { Fleet } from './Fleet.tsx';
import type { Cargo, PoolRow } from './layout.ts';
import { NodeCard } from './NodeCard.tsx';
import classes from './Picture.module.css';
import { machinesText, presentNodes, targetSize } from './pool-state.ts';

/** With more nodes than these, pools and zones come first, and nodes on demand. */
const MOST_CARDS = { inBerth: 12, inAll: 48 };

interface Scene {
  detail: ClusterDetail;
  cargo: Cargo;
  onOpenNode: (name: string) => void;
}

interface BerthProps extends Scene {
  pool: string;
  zone: string;
  nodes: NodeView[];
}

/** One pool's nodes in one zone. */
function Berth({ pool, zone, nodes, detail, cargo, onOpenNode }: BerthProps): ReactNode {
  const { health } = detail.summary;
  const together = nodes.length > (detail.nodes.length > MOST_CARDS.inAll ? 1 : MOST_CARDS.inBerth);
  return (
    <div
      className={classes.berth}
      data-down={detail.downZones.includes(zone) || undefined}
      data-fleet={together || undefined}
    >
      {together ? (
        <Fleet title={`${pool} in ${zone}`} nodes={nodes} cargo={cargo} health={health} onOpenNode={onOpenNode} />
      ) : (
        nodes.map((node) => <NodeCard key={node.name} node={node} cargo={cargo} health={health} onOpen={onOpenNode} />)
      )}
      {nodes.length === 0 && <span className={classes.vacant}>No nodes</span>}
    </div>
  );
}

function PoolBadges({ pool }: { pool: NodePool }): ReactNode {
  return (
    <>
      {isSpotPool(pool) && <Badge color="orange">Spot</Badge>}
      {pool.autoscaling?.enabled && <Badge color="gray">Autoscaled</Badge>}
    </>
  );
}

/** What the pool has now and, while that differs, what was asked for. */
function Machines({ detail, name, pool }: Pick<PoolRow, 'name' | 'pool'> & { detail: ClusterDetail }): ReactNode {
  const machineType = pool?.config?.machineType;
  const present = machinesText(presentNodes(detail, name)) || `0 × ${machineType}`;
  const target = pool ? `${formatNumber(targetSize(detail, pool))} × ${machineType}` : present;
  return (
    <>
      <span>{present}</span>
      {target !== present && <span>Target: {target}</span>}
    </>
  );
}

interface PoolBandProps extends Scene {
  row: PoolRow;
  zones: string[];
  actions: ReactNode;
}

export function PoolBand({ row: { name, pool, nodes }, zones, actions, ...scene }: PoolBandProps): ReactNode {
  const outdated = nodes.filter((node) => node.outdated).length;
  return (
    <section className={classes.row} aria-label={`Node pool ${name}`}>
      <div className={classes.pool}>
        <span className={classes.poolName}>
          {name} {actions}
        </span>
        <Machines detail={scene.detail} name={name} pool={pool} />
        <Group gap={4}>
          {pool && <PoolBadges pool={pool} />}
          {outdated > 0 && <Badge color="yellow">{plural(outdated, 'node')} to replace</Badge>}
        </Group>
      </div>
      {zones.map((zone) => (
        <Berth key={zone} pool={name} zone={zone} nodes={nodes.filter((node) => node.zone === zone)} {...scene} />
      ))}
    </section>
  );
}
