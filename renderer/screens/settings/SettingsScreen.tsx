import { Box, SegmentedControl, useMantineColorScheme, type MantineColorScheme } from '@mantine/core';
import type { ReactNode } from 'react';
import { useRead } from '../../api/queries.ts';
import { EngineSummary } from '../../components/engine/EngineSummary.tsx';
import { Facts } from '../../components/Facts.tsx';
import { Page } from '../../components/Page.tsx';
import { Panel } from '../../components/Panel.tsx';
import { RoutedTabs, type Tab } from '../../components/RoutedTabs.tsx';
import { Loaded } from '../../components/states.tsx';
import { useKept } from '../../lib/kept.ts';
import { Doctor } from './Doctor.tsx';
import { ADDRESSES, DELAYS, ENGINE, IMAGES, PROXY, type Section } from './fields.ts';
import { Images } from './Images.tsx';
import { SettingRow } from './SettingRow.tsx';
import { SettingsForm } from './SettingsForm.tsx';
import { editedFields, unsaved, type Edits } from './unsaved.ts';

const THEMES: { value: MantineColorScheme; label: string }[] = [
  { value: 'auto', label: 'System' },
  { value: 'light', label: 'Light' },
  { value: 'dark', label: 'Dark' },
];

function Appearance(): ReactNode {
  const { colorScheme, setColorScheme } = useMantineColorScheme();
  return (
    <Panel title="Appearance" flush>
      <SettingRow label="Theme" description="System follows your desktop.">
        <SegmentedControl aria-label="Theme" data={THEMES} value={colorScheme} onChange={setColorScheme} />
      </SettingRow>
    </Panel>
  );
}

function General(): ReactNode {
  return (
    <Loaded query={useRead('/status')} what="the engine’s status">
      {(status) => (
        <>
          <Panel title="Container engine">
            <EngineSummary status={status} />
          </Panel>
          <SettingsForm section={ENGINE} />
          <Appearance />
          <Panel title="About">
            <Facts
              facts={{ Version: status.version, 'API endpoint': status.endpoint, 'Data folder': status.dataDir }}
            />
          </Panel>
        </>
      )}
    </Loaded>
  );
}

function ImageSettings(): ReactNode {
  return (
    <>
      <Loaded query={useRead('/status')} what="the images">
        {(status) => <Images status={status} />}
      </Loaded>
      <SettingsForm section={IMAGES} />
    </>
  );
}

function tabsOf(edits: Edits): Tab[] {
  const mark = (...sections: Section[]): string | undefined =>
    sections.some(({ fields }) => editedFields(fields, edits).length > 0) ? 'not saved' : undefined;
  const network = [ADDRESSES, PROXY].map((section) => <SettingsForm key={section.title} section={section} />);
  return [
    { id: 'general', label: 'General', mark: mark(ENGINE), content: <General /> },
    { id: 'images', label: 'Images', mark: mark(IMAGES), content: <ImageSettings /> },
    { id: 'network', label: 'Network', mark: mark(ADDRESSES, PROXY), content: network },
    { id: 'delays', label: 'Delays', mark: mark(DELAYS), content: <SettingsForm section={DELAYS} /> },
    { id: 'doctor', label: 'Doctor', content: <Doctor /> },
  ];
}

export default function SettingsScreen(): ReactNode {
  return (
    <Page title="Settings" description="For this installation. An emptied field returns to its default.">
      <Box maw={920}>
        <RoutedTabs tabs={tabsOf(useKept(unsaved))} />
      </Box>
    </Page>
  );
}
