import { Alert, Button, Group, Stack, Text } from '@mantine/core';
import { IconRocket, IconTrash } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { plural } from '../../../../core/gke/wording.ts';
import type { ApplyResult } from '../../../../core/protocol/live.ts';
import { HealthBadge } from '../../../components/badges.tsx';
import { ClusterLink } from '../../../components/ClusterLink.tsx';
import { confirm } from '../../../components/confirm.tsx';
import { RunningOperations } from '../../../components/operations/RunningOperations.tsx';
import { Panel } from '../../../components/Panel.tsx';
import { EmptyState, LoadingState } from '../../../components/states.tsx';
import { Status } from '../../../components/Status.tsx';
import classes from '../Compare.module.css';
import { LiveNodes, LocalUrls, StuckPods } from './LiveParts.tsx';
import { TRIAL_PROJECT } from './orders.ts';
import type { Side, Trial } from './use-trial.ts';

const TITLES = { standard: 'Standard, live', autopilot: 'Autopilot, live' };

function Outcome({ results }: { results: ApplyResult[] }): ReactNode {
  const refused = results.filter(({ error }) => error);
  return (
    <>
      <Text size="sm">
        Applied {results.length - refused.length} of {plural(results.length, 'object')}.
      </Text>
      {refused.map(({ kind, name, error }, index) => (
        <details key={index} className={classes.refusal}>
          <summary>
            {kind} {name} was refused
          </summary>
          {error}
        </details>
      ))}
    </>
  );
}

function LiveSide({ side, budget }: { side: Side; budget: number | undefined }): ReactNode {
  const { mode, cluster, outdated, pending, results, error } = side;
  const failure = error?.message ?? (cluster?.health === 'failed' && !pending ? cluster.message : undefined);
  const unconfirmed = cluster && !(results ?? failure) && !pending && !outdated && cluster.health !== 'deleting';
  const description = cluster && (
    <>
      <ClusterLink cluster={cluster} underline="always" /> · {plural(cluster.nodes, 'node')}
    </>
  );
  return (
    <Panel
      title={TITLES[mode]}
      description={description}
      actions={
        cluster && (
          <Text span size="sm">
            <HealthBadge health={cluster.health} />
          </Text>
        )
      }
    >
      <Stack gap="xs">
        {failure && (
          <Alert color="red" title="Could not deploy" p="sm" style={{ whiteSpace: 'pre-wrap' }}>
            {failure}
          </Alert>
        )}
        {unconfirmed && (
          <Alert color="yellow" p="sm">
            The window was reloaded or closed since this cluster was made. If the manifests are missing here, “Deploy to
            both” applies them and keeps the cluster.
          </Alert>
        )}
        {results && <Outcome results={results} />}
        {cluster ? (
          <Stack key={cluster.id} gap="xs">
            <LocalUrls cluster={cluster} />
            <StuckPods cluster={cluster} budget={budget} />
            <LiveNodes cluster={cluster} />
            <div className={classes.operations}>
              <RunningOperations cluster={cluster} />
            </div>
          </Stack>
        ) : (
          !failure && (pending ? <LoadingState what="the cluster" /> : <EmptyState title="No cluster" />)
        )}
      </Stack>
    </Panel>
  );
}

export function LiveTrial({ trial }: { trial: Trial }): ReactNode {
  const { sides, budget, deploying, removing } = trial;
  if (!sides.some(({ cluster, pending, error }) => cluster ?? (pending || error))) {
    return (
      <EmptyState icon={IconRocket} title="Nothing is deployed">
        “Deploy to both” makes a Standard and an Autopilot cluster on this machine, and applies the manifests to each.
      </EmptyState>
    );
  }

  function askToRemove(): void {
    confirm({
      title: 'Delete both clusters?',
      message: `This removes the clusters standard and autopilot of project ${TRIAL_PROJECT}, with all that runs on them.`,
      action: 'Delete clusters',
      danger: true,
      onConfirm: trial.remove,
    });
  }

  return (
    <>
      <Group justify="space-between" wrap="nowrap" className={classes.liveBar}>
        <Text size="sm">
          {!deploying && !removing && sides.some(({ outdated }) => outdated) ? (
            <Status tone="warn">
              These clusters were made for other manifests or another pool. Deploy again to replace them.
            </Status>
          ) : (
            <Text span inherit c="dimmed">
              Real clusters on this machine. They stay until you delete them.
            </Text>
          )}
        </Text>
        <Button
          variant="default"
          size="xs"
          flex="none"
          leftSection={<IconTrash size={14} />}
          disabled={deploying}
          loading={removing}
          onClick={askToRemove}
        >
          Delete both…
        </Button>
      </Group>
      {sides.map((side) => (
        <LiveSide key={side.mode} side={side} budget={budget} />
      ))}
    </>
  );
}
