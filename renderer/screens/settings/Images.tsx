import { Button, Group, Stack, Text, TextInput } from '@mantine/core';
import { useState, type ReactNode } from 'react';
import type { AppStatus } from '../../../core/protocol/views.ts';
import { api } from '../../api/client.ts';
import { useAction } from '../../api/use-action.ts';
import { ImageCache } from '../../components/engine/ImageCache.tsx';
import { Panel } from '../../components/Panel.tsx';
import { EmptyState } from '../../components/states.tsx';
import { Status } from '../../components/Status.tsx';
import { OwnImages, rereadOwnImages } from './OwnImages.tsx';

function LoadImage(): ReactNode {
  const [text, setText] = useState('');
  const load = useAction((image: string) => api.act('/images/load', { image }).finally(rereadOwnImages), {
    failure: 'Could not load the image',
  });
  return (
    <>
      <Group
        component="form"
        align="flex-end"
        gap="xs"
        onSubmit={(event) => {
          event.preventDefault();
          load.run(text.trim());
        }}
      >
        <TextInput
          flex={1}
          label="Image in your engine"
          description="Every node can then pull it, those added later too."
          placeholder="my-app:dev"
          value={text}
          onChange={(event) => setText(event.currentTarget.value)}
        />
        <Button type="submit" variant="default" disabled={!text.trim()} loading={load.pending}>
          Load
        </Button>
      </Group>
      <Text component="output" size="sm" display="block" mt={load.done ? 'sm' : 0}>
        {load.done && <Status tone="ok">Every node can now run {load.input}</Status>}
      </Text>
    </>
  );
}

export function Images({ status: { images } }: { status: AppStatus }): ReactNode {
  if (images.length === 0) {
    return (
      <Panel title="Images" flush>
        <EmptyState title="Images need a container engine" color="gray">
          Once a container engine answers, this shows which images it has, and downloads the rest.
        </EmptyState>
      </Panel>
    );
  }
  return (
    <>
      <Panel title="Images">
        <ImageCache images={images} />
        <Stack gap={6} mt="md">
          {images.map(({ name, present }) => (
            <Group key={name} justify="space-between" wrap="nowrap" fz="xs">
              <Text inherit ff="monospace" truncate>
                {name}
              </Text>
              <Text inherit w={72} flex="none">
                <Status tone={present ? 'ok' : 'idle'}>{present ? 'Here' : 'Missing'}</Status>
              </Text>
            </Group>
          ))}
        </Stack>
      </Panel>
      <Panel title="Your own images">
        <LoadImage />
      </Panel>
      <OwnImages />
    </>
  );
}
