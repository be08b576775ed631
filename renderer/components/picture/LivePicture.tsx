import { Drawer, Group, Text } from '@mantine/core';
import { IconCompass } from '@tabler/icons-react';
import { useMemo, useState, type CSSProperties, type ReactNode } from 'react';
import type { NodePool } from '../../../core/gke/model.ts';
import type { ClusterKey } from '../../../core/gke/names.ts';
import { plural } from '../../../core/gke/wording.ts';
import type { ClusterDetail } from '../../../core/protocol/views.ts';
import { useCluster } from '../../api/queries.ts';
import { useLive } from '../../api/use-live.ts';
import { EmptyState, Loaded } from '../states.tsx';
import { cargoOf, poolRows, zonesOfCluster } from './layout.ts';
import { Legend } from './Legend.tsx';
import { NodeDetails } from './NodeDetails.tsx';
import classes from './Picture.module.css';
import { PodTiles } from './PodTiles.tsx';
import { PoolBand } from './PoolBand.tsx';
import { ZoneHeader } from './ZoneHeader.tsx';

interface Controls {
  controlPlaneActions?: ReactNode;
  poolActions?: (pool: NodePool) => ReactNode;
}

function ControlPlane({ version, actions }: { version: string; actions: ReactNode }): ReactNode {
  return (
    <div className={classes.controlPlane}>
      <IconCompass size={18} stroke={1.7} color="var(--dd-accent)" />
      <Text size="sm" fw={600}>
        Control plane
      </Text>
      <Text size="xs" c="dimmed" flex={1}>
        {version}
      </Text>
      <Group gap={4}>{actions}</Group>
    </div>
  );
}

function NoNodes({ autopilot }: { autopilot: boolean }): ReactNode {
  return (
    <EmptyState title="No nodes yet">
      {autopilot ? 'Autopilot adds nodes when pods need them.' : 'Add a node pool to run pods.'}
    </EmptyState>
  );
}

function Picture({ detail, controlPlaneActions, poolActions }: Controls & { detail: ClusterDetail }): ReactNode {
  const { summary } = detail;
  const pods = useLive(summary, 'pods');
  const cargo = useMemo(() => cargoOf(pods.data ?? []), [pods.data]);
  const [opened, setOpened] = useState<string>();
  const node = detail.nodes.find(({ name }) => name === opened);
  const close = (): void => setOpened(undefined);
  const [zones, rows] = [zonesOfCluster(detail), poolRows(detail)];
  // Autopilot starts no node for a system pod, so until it has one they do not wait for anything.
  const isIdle = summary.mode === 'autopilot' && detail.nodes.length === 0;
  const waiting = (cargo.byNode.get(undefined) ?? []).filter(({ system }) => !(system && isIdle));

  return (
    <div className={classes.picture}>
      <ControlPlane version={summary.version} actions={controlPlaneActions} />
      {rows.length === 0 ? (
        <NoNodes autopilot={summary.mode === 'autopilot'} />
      ) : (
        <div className={classes.scroller}>
          <div className={classes.grid} style={{ '--zones': zones.length } as CSSProperties}>
            <div className={classes.corner} />
            {zones.map((zone) => (
              <ZoneHeader key={zone} cluster={summary} zone={zone} down={detail.downZones.includes(zone)} />
            ))}
            {rows.map((row) => (
              <PoolBand
                key={row.name}
                row={row}
                zones={zones}
                actions={row.pool && poolActions?.(row.pool)}
                detail={detail}
                cargo={cargo}
                onOpenNode={setOpened}
              />
            ))}
          </div>
        </div>
      )}
      {waiting.length > 0 && (
        <div className={classes.waiting}>
          <strong>{plural(waiting.length, 'pod')} waiting for a node</strong>
          <PodTiles pods={waiting} cargo={cargo} />
        </div>
      )}
      {pods.isSuccess && !pods.data && summary.runtime !== 'api-only' && rows.length > 0 && (
        <Text size="xs" mt="sm" c="dimmed">
          Pods and their requests are not shown, since no Kubernetes answers.
        </Text>
      )}
      {pods.error && (
        <Text role="alert" size="xs" mt="sm" c="var(--mantine-color-error)">
          Could not load the pods: {pods.error.message}
        </Text>
      )}
      <Legend cargo={cargo} />
      <Drawer opened={node !== undefined} onClose={close} title={node?.name} size={640}>
        {node && <NodeDetails detail={detail} node={node} pods={cargo.byNode.get(node.name) ?? []} onClose={close} />}
      </Drawer>
    </div>
  );
}

/** Zones by pools, with each node's pods and what they request. It follows the cluster as it changes. */
export function LivePicture({ cluster, ...controls }: Controls & { cluster: ClusterKey }): ReactNode {
  return (
    <Loaded query={useCluster(cluster)} what="the cluster">
      {(detail) => <Picture detail={detail} {...controls} />}
    </Loaded>
  );
}
