import { Alert, Anchor, Button, Code, Group, List, Progress, SimpleGrid, Stack, Text } from '@mantine/core';
import { IconAlertTriangle, IconPlayerPlay } from '@tabler/icons-react';
import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { timeLeftText, type DownloadView, type SampleView } from '../../../core/protocol/sample.ts';
import { useRead } from '../../api/queries.ts';
import { useAction } from '../../api/use-action.ts';
import { CodeBlock } from '../../components/CodeBlock.tsx';
import { confirm } from '../../components/confirm.tsx';
import { EngineSummary } from '../../components/engine/EngineSummary.tsx';
import { Page } from '../../components/Page.tsx';
import { Panel } from '../../components/Panel.tsx';
import { Loaded } from '../../components/states.tsx';
import { WithCode } from '../../components/WithCode.tsx';
import { SideCard } from './SideCard.tsx';
import { changeSample, useSample } from './use-sample.ts';

function Actions({ sample: { state, sides, bucket, object } }: { sample: SampleView }): ReactNode {
  const change = useAction(changeSample, { failure: 'Could not change the sample' });
  const askToRemove = (): void =>
    confirm({
      title: 'Remove the sample?',
      message: `This deletes its two clusters, with any workloads of yours on them, and ${object}. The bucket ${bucket} goes too, unless it holds something else.`,
      action: 'Remove sample',
      danger: true,
      onConfirm: () => change.run('/sample/remove'),
    });
  const isWhole = state === 'made' && sides.every(({ url }) => url);
  return (
    <>
      {state !== 'absent' && (
        <Button variant="default" loading={state === 'removing'} onClick={askToRemove}>
          Remove…
        </Button>
      )}
      <Button
        variant={isWhole ? 'default' : 'filled'}
        leftSection={<IconPlayerPlay size={16} />}
        loading={state === 'starting'}
        disabled={state === 'removing'}
        onClick={() => change.run('/sample/start')}
      >
        {state === 'absent' || state === 'starting' ? 'Run the sample' : 'Run it again'}
      </Button>
    </>
  );
}

function Download({ download }: { download: DownloadView }): ReactNode {
  const { image, detail, position, count, fraction } = download;
  return (
    <Panel title="Downloading images" description="This happens once. After it, the sample needs no network.">
      <Stack gap={6}>
        <Progress aria-label="Download progress" value={fraction * 100} />
        <Group justify="space-between" wrap="nowrap">
          <Text size="sm" truncate>
            {position} of {count}: {image} · {detail}
          </Text>
          <Text size="sm" fw={600} flex="none">
            {timeLeftText(download)}
          </Text>
        </Group>
      </Stack>
    </Panel>
  );
}

function HowItWorks({
  sample: { bucket, object, project, member, manifests, state },
}: {
  sample: SampleView;
}): ReactNode {
  const name = `gs://${bucket}`;
  return (
    <Panel title="How it works">
      <Stack gap="sm">
        <List size="sm" spacing={4} type="ordered">
          <List.Item>An Ingress gives the application a load balancer, with an address on this machine.</List.Item>
          <List.Item>The pod asks the metadata server for a token. It holds no key.</List.Item>
          <List.Item>
            It reads {object} from{' '}
            {state === 'absent' ? (
              name
            ) : (
              <Anchor
                inherit
                underline="always"
                renderRoot={(props) => <Link to="/cloud" search={{ bucket, project }} {...props} />}
              >
                {name}
              </Anchor>
            )}
            , whose policy gives the role <Code>roles/storage.objectViewer</Code> to{' '}
            <Code style={{ overflowWrap: 'anywhere' }}>{member}</Code>.
          </List.Item>
        </List>
        <CodeBlock label="Manifests" code={manifests} fileName="greeter.yaml" maxHeight={260} />
      </Stack>
    </Panel>
  );
}

export default function SampleScreen(): ReactNode {
  const query = useSample();
  const status = useRead('/status').data;
  return (
    <Page
      title="Sample"
      description="One application behind an Ingress reads a bucket as its own identity, in both of GKE’s modes."
      actions={query.data && <Actions sample={query.data} />}
    >
      <Loaded query={query} what="the sample">
        {(sample) => (
          <>
            {sample.error && (
              <Alert
                color="red"
                title="The sample did not finish"
                icon={<IconAlertTriangle size={18} />}
                style={{ whiteSpace: 'pre-wrap' }}
              >
                <WithCode text={sample.error} />
              </Alert>
            )}
            {status && (status.runtime === 'api-only' || !status.engine.reachable) && (
              <Panel
                title="Container engine"
                description="Without one, the sample has its clusters’ records, its bucket and its costs, but no pods."
              >
                <EngineSummary status={status} />
              </Panel>
            )}
            {sample.download && <Download download={sample.download} />}
            <SimpleGrid cols={2} spacing={18}>
              {sample.sides.map((side) => (
                <SideCard key={side.mode} side={side} sample={sample} />
              ))}
            </SimpleGrid>
            <HowItWorks sample={sample} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
