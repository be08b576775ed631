import { Button, Divider, Group, Stack, Text } from '@mantine/core';
import { IconExternalLink } from '@tabler/icons-react';
import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { MODE_NAMES, type SampleSide, type SampleView } from '../../../core/protocol/sample.ts';
import { CostBreakdown } from '../../components/CostBreakdown.tsx';
import { Panel } from '../../components/Panel.tsx';
import { Status } from '../../components/Status.tsx';
import { clusterPage } from '../../lib/pages.ts';
import { Answer } from './Answer.tsx';

const BILLING = {
  autopilot: 'You pay for what the pod requests.',
  standard: 'You pay for the node, however full it is.',
};

export function SideCard({ side, sample }: { side: SampleSide; sample: SampleView }): ReactNode {
  const { mode, key, exists, status, url, cost } = side;
  const isBusy = sample.state === 'starting' || sample.state === 'removing';
  const toCluster = exists && (
    <Button variant="subtle" size="compact-sm" renderRoot={(props) => <Link {...clusterPage(key)} {...props} />}>
      {key.name}
    </Button>
  );
  return (
    <Panel title={MODE_NAMES[mode]} description={BILLING[mode]} actions={toCluster}>
      <Stack gap="sm">
        <Group justify="space-between" wrap="nowrap" mih={36}>
          <Text component="output" size="sm" fw={540} miw={0} style={{ overflowWrap: 'anywhere' }}>
            <Status tone={url ? 'ok' : isBusy ? 'busy' : 'idle'}>
              <span style={{ whiteSpace: 'normal' }}>
                {sample.download && !exists ? 'Waiting for the images' : status}
              </span>
            </Status>
          </Text>
          {url && (
            <Button
              component="a"
              href={url}
              target="_blank"
              rel="noreferrer"
              flex="none"
              rightSection={<IconExternalLink size={16} />}
            >
              Open on {MODE_NAMES[mode]}
            </Button>
          )}
        </Group>
        {url ? <Answer mode={mode} sample={sample} /> : <Divider color="var(--dd-border)" />}
        <CostBreakdown items={cost} location={key.location} />
      </Stack>
    </Panel>
  );
}
