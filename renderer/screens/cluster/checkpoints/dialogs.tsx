import { Text, TextInput } from '@mantine/core';
import { modals } from '@mantine/modals';
import { useState, type ReactNode } from 'react';
import { resetWarning } from '../../../../core/protocol/checkpoints.ts';
import type { ClusterSummary } from '../../../../core/protocol/views.ts';
import { api } from '../../../api/client.ts';
import { FormDialog } from '../../../components/FormDialog.tsx';

function NewCheckpoint({ cluster }: { cluster: ClusterSummary }): ReactNode {
  const [name, setName] = useState('');
  const save = (): Promise<unknown> => api.actOnCluster(cluster, '/save-checkpoint', { name: name.trim() });
  return (
    <FormDialog cluster={cluster} action="Save checkpoint" disabled={!name.trim()} onSubmit={save}>
      <TextInput
        label="Name"
        placeholder="seeded"
        data-autofocus
        value={name}
        onChange={(event) => setName(event.currentTarget.value)}
      />
      <Text size="sm" c="dimmed">
        {cluster.runtime === 'api-only'
          ? 'Nothing runs in an api-only cluster, so its settings and node pools are all that is saved.'
          : 'Pods pause while their volumes’ data is copied, and then carry on.'}
      </Text>
    </FormDialog>
  );
}

export function askToSave(cluster: ClusterSummary): void {
  modals.open({ title: `Save a checkpoint of ${cluster.name}`, children: <NewCheckpoint cluster={cluster} /> });
}

/** Without `checkpoint`, to the cluster as created. */
export function askToReset(cluster: ClusterSummary, checkpoint?: string): void {
  const reset = (): Promise<unknown> => api.actOnCluster(cluster, '/reset', { checkpoint });
  modals.open({
    title: `Reset ${cluster.name} to ${checkpoint ?? 'how it was created'}?`,
    children: (
      <FormDialog cluster={cluster} action="Reset cluster" danger onSubmit={reset}>
        <Text size="sm">{resetWarning(checkpoint)} Its address, credentials and checkpoints stay.</Text>
      </FormDialog>
    ),
  });
}
