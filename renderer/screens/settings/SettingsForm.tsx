import { Alert, Button, NativeSelect, Textarea, TextInput } from '@mantine/core';
import type { ChangeEvent, ReactNode } from 'react';
import { ApiError } from '../../../core/protocol/client.ts';
import { api } from '../../api/client.ts';
import { queryClient, useRead } from '../../api/queries.ts';
import { useAction } from '../../api/use-action.ts';
import { Panel } from '../../components/Panel.tsx';
import { Loaded } from '../../components/states.tsx';
import { useKept } from '../../lib/kept.ts';
import { notifyDone } from '../../lib/notify.ts';
import { fromText, toText, type Field, type Section } from './fields.ts';
import { SettingRow } from './SettingRow.tsx';
import { editedFields, setEdit, unsaved, type Edits } from './unsaved.ts';

interface InputProps {
  field: Field;
  value: string;
  error: string | undefined;
  onChange: (text: string) => void;
}

function SettingInput({
  field: { key, kind, label, description, placeholder, choices },
  value,
  error,
  onChange,
}: InputProps): ReactNode {
  const shared = {
    id: key,
    placeholder,
    value,
    error,
    spellCheck: false,
    onChange: (event: ChangeEvent<HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement>) =>
      onChange(event.currentTarget.value),
  };
  return (
    <SettingRow label={label} description={description} htmlFor={key}>
      {choices ? (
        <NativeSelect
          data={Object.entries(choices).map(([choice, text]) => ({ value: choice, label: text }))}
          {...shared}
        />
      ) : kind === 'text' || kind === 'number' ? (
        <TextInput inputMode={kind === 'number' ? 'numeric' : 'text'} {...shared} />
      ) : (
        <Textarea autosize minRows={2} maxRows={8} {...shared} />
      )}
    </SettingRow>
  );
}

/** Names the line at fault too, when the emulator's field is one such as `podResolvers.1`. */
function errorOn({ key, kind }: Field, error: unknown): string | undefined {
  if (!(error instanceof ApiError && error.violation)) return undefined;
  const [name, ...rest] = error.violation.field.split('.');
  if (name !== key) return undefined;
  const [item, message] = [rest.join('.'), error.violation.description];
  if (!item) return message;
  return `${kind === 'list' ? `Line ${Number(item) + 1}` : `“${item}”`}: ${message}`;
}

export function SettingsForm({ section: { title, description, fields } }: { section: Section }): ReactNode {
  const edits = useKept(unsaved);
  const save = useAction(async (sent: Edits) => {
    const changed = editedFields(fields, sent);
    const patch = Object.fromEntries(changed.map(({ key, kind }) => [key, fromText(kind, sent[key] ?? '')]));
    queryClient.setQueryData(['/settings'], await api.act('/settings', patch));
    // What was typed while the request ran is still unsaved.
    for (const { key } of changed) if (unsaved.get()[key] === sent[key]) setEdit(key);
    notifyDone('Settings saved');
  });
  const edited = editedFields(fields, edits).length > 0;

  function discard(): void {
    for (const { key } of fields) setEdit(key);
    save.reset();
  }

  const actions = (
    <>
      {edited && (
        <Button variant="default" size="xs" onClick={discard}>
          Discard
        </Button>
      )}
      <Button type="submit" size="xs" disabled={!edited} loading={save.pending}>
        Save
      </Button>
    </>
  );
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        save.run(edits);
      }}
    >
      <Panel title={title} description={description} actions={actions} flush>
        <Loaded query={useRead('/settings')} what="the settings">
          {(settings) =>
            fields.map((field) => {
              const saved = toText(settings[field.key]);
              const asSent = edits[field.key] === save.input?.[field.key];
              return (
                <SettingInput
                  key={field.key}
                  field={field}
                  value={edits[field.key] ?? saved}
                  error={asSent ? errorOn(field, save.error) : undefined}
                  onChange={(text) => setEdit(field.key, text === saved ? undefined : text)}
                />
              );
            })
          }
        </Loaded>
        {save.error && !fields.some((field) => errorOn(field, save.error)) && (
          <Alert color="red" m="md">
            {save.error.message}
          </Alert>
        )}
      </Panel>
    </form>
  );
}
