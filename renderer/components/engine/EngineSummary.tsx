import { Anchor, Group, List, Stack, Text } from '@mantine/core';
import { IconCheck, IconExternalLink, IconMinus } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { plural, sizeText } from '../../../core/gke/wording.ts';
import type { AppStatus } from '../../../core/protocol/views.ts';
import { Status } from '../Status.tsx';
import { WithCode } from '../WithCode.tsx';

const WORKS = [
  'The GKE API, for gcloud and Terraform',
  'Buckets, secrets and service accounts',
  'Cost estimates and generated code',
  'Autopilot’s checks of your manifests',
];
const NEEDS_ENGINE = [
  'Real nodes, pods and kubectl',
  'Load balancers, volumes and images',
  'Autoscaling',
  'Rehearsing failures',
];

const ENGINES = {
  Docker: 'https://docs.docker.com/get-started/get-docker/',
  'Podman Desktop': 'https://podman-desktop.io/',
  'Rancher Desktop': 'https://rancherdesktop.io/',
  Colima: 'https://colima.run/',
};

function Abilities({ title, items, icon }: { title: string; items: ReactNode[]; icon: ReactNode }): ReactNode {
  return (
    <div>
      <Text size="xs" c="dimmed" mb={4}>
        {title}
      </Text>
      <List size="sm" spacing={2} icon={icon} p={0} center>
        {items.map((item, index) => (
          <List.Item key={index}>{item}</List.Item>
        ))}
      </List>
    </div>
  );
}

function WithoutEngine({ status: { engine, runtime } }: { status: AppStatus }): ReactNode {
  const cause = engine.reachable
    ? 'An engine answers, but the api-only runtime was asked for. Start Drydock without that choice for real nodes.'
    : `${engine.problem} ${engine.fix}`;
  return (
    <Stack gap="sm">
      <div style={{ overflowWrap: 'anywhere' }}>
        <Text size="sm" fw={600}>
          <Status tone="warn">{runtime === 'api-only' ? 'api-only: no Kubernetes runs' : 'Engine unreachable'}</Status>
        </Text>
        <Text size="sm" mt={4}>
          <WithCode text={cause} />
        </Text>
      </div>
      <Group gap="12px 48px" align="flex-start">
        <Abilities
          title="Works now"
          items={WORKS}
          icon={<IconCheck size={15} color="var(--dd-ok)" display="block" />}
        />
        <Abilities
          title="Needs an engine"
          items={NEEDS_ENGINE}
          icon={<IconMinus size={15} color="var(--mantine-color-dimmed)" display="block" />}
        />
        {!engine.reachable && (
          <Abilities
            title="Install one of these engines"
            items={Object.entries(ENGINES).map(([name, address]) => (
              <Anchor key={name} href={address} target="_blank" rel="noreferrer" inherit>
                {name}
              </Anchor>
            ))}
            icon={<IconExternalLink size={15} color="var(--mantine-color-dimmed)" display="block" />}
          />
        )}
      </Group>
    </Stack>
  );
}

/** The engine that was found; or what is wrong, its fix, and what works meanwhile. */
export function EngineSummary({ status }: { status: AppStatus }): ReactNode {
  const { engine, nodeBudget } = status;
  if (!engine.reachable || status.runtime === 'api-only') return <WithoutEngine status={status} />;
  return (
    <Stack gap={4}>
      <Text size="sm" fw={600}>
        <Status tone="ok">
          {engine.product} {engine.version}
        </Status>
      </Text>
      <Text size="sm">
        {plural(engine.cpus, 'CPU')} and {sizeText(engine.memoryBytes)} of memory
        {nodeBudget.limit !== undefined && `, with a budget of ${plural(nodeBudget.limit, 'node')}`}.
      </Text>
      <Text size="xs" c="dimmed" ff="monospace" style={{ overflowWrap: 'anywhere' }}>
        {engine.host}
      </Text>
    </Stack>
  );
}
