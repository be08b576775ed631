import { Anchor, Group, SimpleGrid, Text, Title } from '@mantine/core';
import { useDocumentTitle } from '@mantine/hooks';
import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { useRead } from '../../api/queries.ts';
import { EngineSummary } from '../../components/engine/EngineSummary.tsx';
import { ImageCache } from '../../components/engine/ImageCache.tsx';
import { Panel } from '../../components/Panel.tsx';
import { ShellExports } from '../../components/ShellExports.tsx';
import { Loaded } from '../../components/states.tsx';
import dock from './dock.svg';
import { SampleButton } from './SampleButton.tsx';
import { TemplateCard } from './TemplateCard.tsx';
import { TEMPLATES } from './templates.ts';
import classes from './Welcome.module.css';

/** Takes the place of the cluster list while it is empty. */
export default function WelcomeScreen(): ReactNode {
  useDocumentTitle('Drydock');
  return (
    <div className={classes.welcome}>
      <header className={classes.hero}>
        <div>
          <Title order={1}>Welcome to Drydock</Title>
          <Text size="lg">
            GKE-like clusters on your own machine. Build, break and price them here, then take the same code to Google
            Cloud.
          </Text>
          <Group mt="lg" wrap="nowrap">
            <SampleButton />
            <Text size="sm">
              An application that reads a bucket, on Autopilot and on Standard, with what each costs.
            </Text>
          </Group>
        </div>
        <img src={dock} alt="" width={420} />
      </header>
      <Loaded query={useRead('/status')} what="the engine’s status">
        {(status) => (
          <div className={classes.setup}>
            <Panel title="Container engine">
              <EngineSummary status={status} />
            </Panel>
            {status.images.length > 0 && (
              <Panel title="Images">
                <ImageCache images={status.images} />
              </Panel>
            )}
          </div>
        )}
      </Loaded>
      <section>
        <Group justify="space-between" mb="xs" mt={4}>
          <Title order={2}>Start with an empty cluster</Title>
          <Anchor component={Link} to="/create" size="sm">
            Or choose every setting
          </Anchor>
        </Group>
        <SimpleGrid cols={TEMPLATES.length}>
          {TEMPLATES.map((template) => (
            <TemplateCard key={template.title} template={template} />
          ))}
        </SimpleGrid>
      </section>
      <Panel
        title="Or bring gcloud or Terraform"
        description="Paste these exports into a terminal, and both talk to Drydock in place of Google Cloud."
      >
        <ShellExports />
      </Panel>
    </div>
  );
}
