import { Alert, Button, Group, Text } from '@mantine/core';
import { IconAlertTriangle, IconPlayerPause } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { plural } from '../../../../core/gke/wording.ts';
import type { ClusterDetail, HaltedUpgrade } from '../../../../core/protocol/views.ts';
import { whyUnchangeable } from '../../../components/cluster-state.ts';
import { useUpgradeActions } from './upgrade-actions.ts';

function standing({ nodes, cluster }: ClusterDetail, { pool, rollingBack, blueGreen }: HaltedUpgrade): string {
  const target = cluster.nodePools?.find(({ name }) => name === pool);
  const left = nodes.filter((node) => node.pool === pool && node.outdated).length;
  const rest = `${plural(left, 'node')} still to ${blueGreen ? 'delete' : 'replace'}`;
  const goal = `${target?.config?.machineType} at ${target?.version}`;
  const both = blueGreen ? ' It keeps both sets of nodes meanwhile.' : '';
  const risk = ' Pods with no controller are lost when their node is drained.';
  return `Pool ${pool} has ${rest} on its way ${rollingBack ? 'back ' : ''}to ${goal}.${both}${risk}`;
}

function Halted({ detail, upgrade }: { detail: ClusterDetail; upgrade: HaltedUpgrade }): ReactNode {
  const { pool, haltedBy, rollingBack } = upgrade;
  const { resume, rollBack } = useUpgradeActions(detail.summary, pool);
  const obstacle = whyUnchangeable(detail.summary, pool);
  const disabled = obstacle !== undefined;
  const error = haltedBy?.error;
  // Autopilot's nodes follow its control plane, which cannot go back.
  const reversible = !rollingBack && detail.summary.mode === 'standard';
  return (
    <Alert
      color={error ? 'red' : 'yellow'}
      title={`Did not finish: ${haltedBy?.title ?? `Upgrade pool "${pool}"`}`}
      icon={error ? <IconAlertTriangle size={18} /> : <IconPlayerPause size={18} />}
    >
      {error && (
        <Text size="sm" mb={4} style={{ whiteSpace: 'pre-wrap' }}>
          {error}
        </Text>
      )}
      <Text size="sm">
        {haltedBy && !error && 'It was cancelled.'} {standing(detail, upgrade)} {obstacle}
      </Text>
      <Group gap="xs" mt="sm">
        <Button size="xs" disabled={disabled} loading={resume.pending} onClick={() => resume.run()}>
          Resume
        </Button>
        {reversible && (
          <Button
            size="xs"
            variant="default"
            disabled={disabled}
            loading={rollBack.pending}
            onClick={() => rollBack.run()}
          >
            Roll back
          </Button>
        )}
      </Group>
    </Alert>
  );
}

/** Each stays until its upgrade is resumed or rolled back, whatever else happens to the cluster. */
export function HaltedUpgrades({ detail }: { detail: ClusterDetail }): ReactNode {
  return detail.haltedUpgrades.map((upgrade) => <Halted key={upgrade.pool} detail={detail} upgrade={upgrade} />);
}
