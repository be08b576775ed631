import { Anchor, Badge, CloseButton, Group, Select } from '@mantine/core';
import { lazy, Suspense, useId, useImperativeHandle, useMemo, useState, type ReactNode, type Ref } from 'react';
import type { ManifestError } from '../../../core/autopilot/manifests/index.ts';
import { plural } from '../../../core/gke/wording.ts';
import { confirm } from '../confirm.tsx';
import { WithCode } from '../WithCode.tsx';
import type { LineMark } from './CodeEditor.tsx';
import { BLANK, type EditorFile } from './files.ts';
import classes from './ManifestEditor.module.css';

const CodeEditor = lazy(() => import('./CodeEditor.tsx'));

const MOST_LISTED = 50;

export interface Place {
  file: string;
  line?: number;
}

export interface EditorHandle {
  show: (place: Place) => void;
}

interface ManifestEditorProps {
  label: string;
  files: EditorFile[];
  onChange: (files: EditorFile[]) => void;
  /** Marked in place, and listed below the text. */
  errors: ManifestError[];
  /** Only marked in place. */
  warnings?: ManifestError[];
  height: number | string;
  /** Takes the focus when it appears. */
  focused?: boolean;
  ref?: Ref<EditorHandle>;
}

interface ErrorListProps {
  id: string;
  errors: ManifestError[];
  withFile: boolean;
  onShow: (place: Place) => void;
}

export function describePlace({ file, line }: Place, withFile: boolean): string {
  if (line === undefined) return file;
  return withFile ? `${file}, line ${line}` : `Line ${line}`;
}

function ErrorList({ id, errors, withFile, onShow }: ErrorListProps): ReactNode {
  return (
    <ul id={id} className={classes.errors} hidden={errors.length === 0}>
      {errors.slice(0, MOST_LISTED).map((error, index) => (
        <li key={index}>
          <Anchor component="button" type="button" inherit c="inherit" fw={600} onClick={() => onShow(error)}>
            {describePlace(error, withFile)}:
          </Anchor>{' '}
          <WithCode text={error.message} />
        </li>
      ))}
      {errors.length > MOST_LISTED && <li>And {plural(errors.length - MOST_LISTED, 'more error')}.</li>}
    </ul>
  );
}

function marksIn(file: string, all: ManifestError[] | undefined, severity: LineMark['severity']): LineMark[] {
  return (all ?? []).filter((mark) => mark.file === file).map((mark) => ({ ...mark, severity }));
}

/** Edits files of manifests, one at a time. */
export function ManifestEditor(props: ManifestEditorProps): ReactNode {
  const { label, files, onChange, errors, warnings, height, focused, ref } = props;
  const listId = useId();
  const [place, setPlace] = useState<Partial<Place>>({ line: focused ? 1 : undefined });
  const file = files.find(({ name }) => name === place.file) ?? files[0] ?? BLANK;
  const { name } = file;

  // A copy, so that asking for the same place again moves the cursor back to it.
  const show = (wanted: Place): void => setPlace({ ...wanted });
  useImperativeHandle(ref, () => ({ show }));
  const marks = useMemo(
    () => [...marksIn(name, errors, 'error'), ...marksIn(name, warnings, 'warning')],
    [name, errors, warnings],
  );

  function edit(text: string): void {
    const edited = { ...file, text, edited: true, problem: undefined };
    onChange(files.length > 0 ? files.map((each) => (each === file ? edited : each)) : [edited]);
  }

  function close(): void {
    const onConfirm = (): void => onChange(files.filter((each) => each !== file));
    if (!file.edited) return onConfirm();
    confirm({ title: `Close ${name}?`, message: 'What you changed in it is lost.', action: 'Close file', onConfirm });
  }

  const faulty = new Set(errors.map((error) => error.file));
  const withFiles = files.length > 1 || Boolean(file.rendered ?? file.problem);
  return (
    <div className={classes.editor} style={{ height }}>
      {withFiles && (
        <Group gap={8} wrap="nowrap" className={classes.files}>
          <Select
            aria-label="File"
            size="xs"
            flex={1}
            allowDeselect={false}
            data={files.map((each) => ({
              value: each.name,
              label: faulty.has(each.name) ? `${each.name} (has errors)` : each.name,
            }))}
            value={name}
            onChange={(value) => value !== null && show({ file: value })}
          />
          {file.rendered && <Badge color="gray">as rendered</Badge>}
          <span>
            {files.indexOf(file) + 1} of {plural(files.length, 'file')}
          </span>
          <CloseButton size="sm" aria-label={`Close ${name}`} onClick={close} />
        </Group>
      )}
      <Suspense fallback={<div className={classes.code} />}>
        <CodeEditor
          key={name}
          label={label}
          describedBy={listId}
          text={file.text}
          onChange={edit}
          marks={marks}
          cursor={(place.file ?? name) === name ? place : undefined}
        />
      </Suspense>
      <ErrorList id={listId} errors={errors} withFile={withFiles} onShow={show} />
    </div>
  );
}
