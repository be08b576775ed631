import { Alert, Anchor, Drawer, Text } from '@mantine/core';
import { useMemo, useState, type ReactNode } from 'react';
import { plural } from '../../../../core/gke/wording.ts';
import type { ClusterSummary } from '../../../../core/protocol/views.ts';
import { useCluster } from '../../../api/queries.ts';
import { useLive } from '../../../api/use-live.ts';
import { cargoOf } from '../../../components/picture/layout.ts';
import { Legend } from '../../../components/picture/Legend.tsx';
import { NodeCard } from '../../../components/picture/NodeCard.tsx';
import { NodeDetails } from '../../../components/picture/NodeDetails.tsx';
import { Loaded } from '../../../components/states.tsx';
import { isFinished, workloadId } from '../../../lib/pods.ts';
import classes from '../Compare.module.css';

const MOST_STUCK = 3;

/** The nodes side by side, without the grid of zones and pools, for which half a window has no room. */
export function LiveNodes({ cluster }: { cluster: ClusterSummary }): ReactNode {
  const pods = useLive(cluster, 'pods').data;
  const cargo = useMemo(() => cargoOf(pods ?? []), [pods]);
  const [opened, setOpened] = useState<string>();
  const close = (): void => setOpened(undefined);
  return (
    <Loaded query={useCluster(cluster)} what="the cluster">
      {(detail) => {
        const { nodes } = detail;
        const node = nodes.find(({ name }) => name === opened);
        return (
          <div className={classes.liveNodes}>
            {nodes.map((each) => (
              <div key={each.name}>
                <NodeCard node={each} cargo={cargo} health={cluster.health} onOpen={setOpened} />
                <Text inherit c="dimmed" ta="center" mt={2}>
                  {each.machineType}
                  {each.spot && ' (Spot)'} · {each.zone}
                </Text>
              </div>
            ))}
            <Legend cargo={cargo} />
            <Drawer opened={node !== undefined} onClose={close} title={node?.name} size={640}>
              {node && (
                <NodeDetails detail={detail} node={node} pods={cargo.byNode.get(node.name) ?? []} onClose={close} />
              )}
            </Drawer>
          </div>
        );
      }}
    </Loaded>
  );
}

export function LocalUrls({ cluster }: { cluster: ClusterSummary }): ReactNode {
  const services = useLive(cluster, 'services').data ?? [];
  return services.flatMap(({ name, ports }) =>
    ports.flatMap(({ localUrl }) =>
      localUrl?.startsWith('http') ? (
        <Text key={localUrl} size="sm">
          {name} is at{' '}
          <Anchor href={localUrl} target="_blank" rel="noreferrer" inherit underline="always">
            {localUrl}
          </Anchor>
        </Text>
      ) : (
        []
      ),
    ),
  );
}

/** Why the user's pods do not run, one workload at a time. `budget` is given when it is used up. */
export function StuckPods({ cluster, budget }: { cluster: ClusterSummary; budget: number | undefined }): ReactNode {
  const pods = useLive(cluster, 'pods').data ?? [];
  const stuck = pods.filter((pod) => !pod.system && !pod.terminating && !isFinished(pod) && (pod.failing || !pod.node));
  stuck.sort((a, b) => Number(b.failing) - Number(a.failing));
  const groups = [...Map.groupBy(stuck, (pod) => `${pod.failing} ${workloadId(pod)}`)].slice(0, MOST_STUCK);
  return groups.map(([id, members]) => {
    const [pod] = members;
    if (!pod) return null;
    const what = `${plural(members.length, 'pod')} of ${pod.owner?.name ?? pod.name}`;
    const overBudget = !pod.failing && budget !== undefined;
    return (
      <Alert key={id} color={pod.failing ? 'red' : 'yellow'} p="xs" className={classes.stuck}>
        <b>
          {what}: {pod.failing ? pod.status : 'waiting for a node'}.
        </b>{' '}
        {overBudget && `The node budget of ${budget} is used up, and Settings can raise it. `}
        {pod.cause}
      </Alert>
    );
  });
}
