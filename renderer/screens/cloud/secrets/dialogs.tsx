import { Button, Stack, Text, Textarea, TextInput } from '@mantine/core';
import { modals } from '@mantine/modals';
import { useQuery } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { plural } from '../../../../core/gke/wording.ts';
import { DEFAULT_PROJECT } from '../../../../core/protocol/project.ts';
import { CodeBlock } from '../../../components/CodeBlock.tsx';
import { RequestForm } from '../../../components/FormDialog.tsx';
import { Loaded } from '../../../components/states.tsx';
import { download } from '../../../lib/desktop.ts';
import { ProjectField } from '../ProjectField.tsx';
import { accessVersion, addVersion, createSecret, type SecretKey } from './requests.ts';

function ValueField({ value, onChange }: { value: string; onChange: (value: string) => void }): ReactNode {
  return (
    <Textarea
      label="Value"
      description="It is stored as typed, with any line break at its end."
      rows={4}
      spellCheck={false}
      autoComplete="off"
      data-autofocus
      styles={{ input: { fontFamily: 'var(--mantine-font-family-monospace)' } }}
      value={value}
      onChange={(event) => onChange(event.currentTarget.value)}
    />
  );
}

function NewSecret(): ReactNode {
  const [id, setId] = useState('');
  const [project, setProject] = useState(DEFAULT_PROJECT);
  const [value, setValue] = useState('');
  return (
    <RequestForm
      action="Create secret"
      disabled={!id || !project || !value}
      onSubmit={() => createSecret({ project, id }, value)}
    >
      <TextInput label="Name" data-autofocus value={id} onChange={(event) => setId(event.currentTarget.value)} />
      <ProjectField value={project} onChange={setProject} />
      <ValueField value={value} onChange={setValue} />
    </RequestForm>
  );
}

function NewVersion({ secret }: { secret: SecretKey }): ReactNode {
  const [value, setValue] = useState('');
  return (
    <RequestForm action="Add version" disabled={!value} onSubmit={() => addVersion(secret, value)}>
      <ValueField value={value} onChange={setValue} />
      <Text size="sm" c="dimmed">
        Whatever reads the latest version gets this value from now on. Earlier versions stay as they are.
      </Text>
    </RequestForm>
  );
}

function Value({ secret, number }: { secret: SecretKey; number: number }): ReactNode {
  // It is not kept once off screen.
  const query = useQuery({
    queryKey: ['secret value', secret, number],
    queryFn: () => accessVersion(secret, number),
    gcTime: 0,
  });
  return (
    <Loaded query={query} what="the value">
      {(bytes) => {
        const text = new TextDecoder('utf-8', { ignoreBOM: true }).decode(bytes);
        if (!text.includes('\uFFFD')) return <CodeBlock label="Value" code={text} plain wrap />;
        return (
          <Stack align="flex-start">
            <Text size="sm">The value has {plural(bytes.length, 'byte')}, and is not text.</Text>
            <Button onClick={() => download(secret.id, bytes)}>Download</Button>
          </Stack>
        );
      }}
    </Loaded>
  );
}

export function askForSecret(): void {
  modals.open({ title: 'New secret', children: <NewSecret /> });
}

export function askForVersion(secret: SecretKey): void {
  modals.open({ title: `New version of ${secret.id}`, children: <NewVersion secret={secret} /> });
}

export function showValue(secret: SecretKey, number: number): void {
  modals.open({ title: `Version ${number} of ${secret.id}`, children: <Value secret={secret} number={number} /> });
}
