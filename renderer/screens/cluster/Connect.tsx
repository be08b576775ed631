import { Alert, Box, Button, Code, Group, Stack, Switch, Tabs, Text } from '@mantine/core';
import { IconCheck, IconHourglass } from '@tabler/icons-react';
import { useState, type ReactNode } from 'react';
import type { ClusterSummary } from '../../../core/protocol/views.ts';
import { api } from '../../api/client.ts';
import { useKubeconfig } from '../../api/queries.ts';
import { useAction } from '../../api/use-action.ts';
import { ApiOnlyNotice } from '../../components/ApiOnlyNotice.tsx';
import { CodeBlock } from '../../components/CodeBlock.tsx';
import { ShellExports } from '../../components/ShellExports.tsx';
import { EmptyState, Loaded } from '../../components/states.tsx';
import { Compose } from './machine/Compose.tsx';
import { credentialsCommand, kubernetesProvider } from './snippets.ts';

function withoutSecrets(kubeconfig: string): string {
  return kubeconfig.replace(/^(\s*(?:token|[\w-]+-data): ).+$/gm, '$1••••••••');
}

function Kubeconfig({ cluster }: { cluster: ClusterSummary }): ReactNode {
  const [revealed, setRevealed] = useState(false);
  const merge = useAction(() => api.actOnCluster(cluster, '/merge-kubeconfig', {}));
  const kubeconfig = useKubeconfig(cluster);
  if (cluster.health === 'provisioning') {
    return (
      <EmptyState icon={IconHourglass} color="gray" title="The cluster is still being created">
        Its kubeconfig shows here as soon as it runs.
      </EmptyState>
    );
  }
  return (
    <Loaded query={kubeconfig} what="the kubeconfig">
      {(text) => (
        <Stack gap="sm">
          <Text size="sm">A merge adds this cluster to your own kubeconfig and leaves its other entries alone.</Text>
          <Group justify="space-between">
            <Button loading={merge.pending} onClick={() => merge.run()}>
              Merge into my kubeconfig
            </Button>
            <Switch size="xs" label="Show secrets" checked={revealed} onChange={() => setRevealed(!revealed)} />
          </Group>
          {merge.error && <Alert color="red">{merge.error.message}</Alert>}
          {merge.reply && (
            <Alert color="green" icon={<IconCheck size={18} />}>
              Merged into {merge.reply.file} as the context {merge.reply.context}.
            </Alert>
          )}
          <CodeBlock
            label="kubeconfig"
            code={text}
            masked={revealed ? undefined : withoutSecrets(text)}
            fileName={`${cluster.name}.kubeconfig.yaml`}
          />
        </Stack>
      )}
    </Loaded>
  );
}

function AfterExports({ tool, label, code }: { tool: string; label: string; code: string }): ReactNode {
  return (
    <Stack gap="sm">
      <Text size="sm">First aim {tool} at Drydock, once in each terminal.</Text>
      <ShellExports />
      <Text size="sm">Then it works as it does with GKE.</Text>
      <CodeBlock label={label} code={code} wrap />
    </Stack>
  );
}

export function Connect({ cluster }: { cluster: ClusterSummary }): ReactNode {
  const apiOnly = cluster.runtime === 'api-only';
  return (
    <Tabs defaultValue="kubectl" keepMounted={false}>
      <Tabs.List mb="md">
        <Tabs.Tab value="kubectl">kubectl</Tabs.Tab>
        <Tabs.Tab value="gcloud">gcloud</Tabs.Tab>
        <Tabs.Tab value="terraform">Terraform</Tabs.Tab>
        <Tabs.Tab value="compose">Compose</Tabs.Tab>
      </Tabs.List>
      {apiOnly && (
        <Box mb="md">
          <ApiOnlyNotice />
        </Box>
      )}
      <Tabs.Panel value="kubectl">{!apiOnly && <Kubeconfig cluster={cluster} />}</Tabs.Panel>
      <Tabs.Panel value="gcloud">
        <AfterExports tool="gcloud" label="gcloud command" code={credentialsCommand(cluster)} />
        <Text size="xs" c="dimmed" mt="xs">
          As on GKE, kubectl then needs <Code>gke-gcloud-auth-plugin</Code>.
        </Text>
      </Tabs.Panel>
      <Tabs.Panel value="terraform">
        <AfterExports tool="Terraform" label="Kubernetes provider" code={kubernetesProvider(cluster)} />
      </Tabs.Panel>
      <Tabs.Panel value="compose">{!apiOnly && <Compose cluster={cluster} />}</Tabs.Panel>
    </Tabs>
  );
}
