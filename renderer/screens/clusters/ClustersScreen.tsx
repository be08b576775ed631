import { Button } from '@mantine/core';
import { IconPlus } from '@tabler/icons-react';
import { Link } from '@tanstack/react-router';
import { lazy, Suspense, type ReactNode } from 'react';
import { useRead } from '../../api/queries.ts';
import { EngineNotice } from '../../components/engine/EngineNotice.tsx';
import { UnknownClusters } from '../../components/engine/UnknownClusters.tsx';
import { Page } from '../../components/Page.tsx';
import { Loaded } from '../../components/states.tsx';
import { ClusterList } from './ClusterList.tsx';

const WelcomeScreen = lazy(() => import('../welcome/WelcomeScreen.tsx'));

export default function ClustersScreen(): ReactNode {
  const clusters = useRead('/clusters');
  const unknown = useRead('/status').data?.unknownClusters.length;
  if (clusters.data?.length === 0 && !unknown) {
    return (
      <Suspense>
        <WelcomeScreen />
      </Suspense>
    );
  }
  return (
    <Page
      title="Clusters"
      description="Made here, by gcloud or by Terraform: they all appear as they are made."
      actions={
        <Button component={Link} to="/create" leftSection={<IconPlus size={16} />}>
          New cluster
        </Button>
      }
    >
      <EngineNotice />
      <UnknownClusters />
      <Loaded query={clusters} what="the clusters">
        {(list) => list.length > 0 && <ClusterList clusters={list} />}
      </Loaded>
    </Page>
  );
}
