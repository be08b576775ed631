import { Button } from '@mantine/core';
import { IconArchive, IconPlus } from '@tabler/icons-react';
import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { parentOf, type BackupsView } from '../../../core/protocol/backups.ts';
import { useRead } from '../../api/queries.ts';
import { Page } from '../../components/Page.tsx';
import { Panel } from '../../components/Panel.tsx';
import { EmptyState, Loaded } from '../../components/states.tsx';
import { askForPlan } from './NewPlan.tsx';
import { Plan } from './Plan.tsx';
import { useBackups } from './requests.ts';
import { Restores } from './Restores.tsx';

function Plans({ plans, backups, restores }: BackupsView): ReactNode {
  const clusterFirst = useRead('/clusters').data?.length === 0 && (
    <Button component={Link} to="/create" variant="default">
      Create a cluster to back up
    </Button>
  );
  return (
    <>
      {plans.length === 0 && (
        <Panel>
          <EmptyState title="No backup plans yet" icon={IconArchive} action={clusterFirst}>
            A plan says which namespaces of a cluster to save, and when. Make one here, with gcloud or with Terraform.
            Its backups outlive the cluster, and can be restored into any other of its project.
          </EmptyState>
        </Panel>
      )}
      {plans.map((plan) => (
        <Plan key={plan.uid} plan={plan} backups={backups.filter(({ name }) => parentOf(name) === plan.name)} />
      ))}
      {restores.length > 0 && <Restores restores={restores} />}
    </>
  );
}

export default function BackupsScreen(): ReactNode {
  return (
    <Page
      title="Backups"
      description="Backup for GKE saves a cluster’s objects and the data on its disks. All of it stays on this machine."
      actions={
        <Button leftSection={<IconPlus size={16} />} onClick={askForPlan}>
          New backup plan
        </Button>
      }
    >
      <Loaded query={useBackups()} what="the backups">
        {(view) => <Plans {...view} />}
      </Loaded>
    </Page>
  );
}
