import { Alert, Checkbox, Code, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { plural } from '../../../core/gke/wording.ts';
import type { ManifestFile, OpenedManifests } from '../../../core/protocol/manifests.ts';
import { api } from '../../api/client.ts';
import { keep, useKept } from '../../lib/kept.ts';
import { notifyNotice } from '../../lib/notify.ts';
import { RequestForm } from '../FormDialog.tsx';
import { PathField } from '../PathField.tsx';
import { hasTypedText, type EditorFile } from './files.ts';

const MOST_NAMED = 3;

/** Kept, so that a folder is quickly read again after a change on disk. */
const latest = keep({ path: '', values: '', allowRemote: false });

function describeSkipped({ skipped }: OpenedManifests): string | undefined {
  if (skipped.length === 0) return undefined;
  const named = skipped.slice(0, MOST_NAMED).map(({ name, reason }) => `${name}: ${reason}`);
  return [`Skipped ${plural(skipped.length, 'file')}.`, ...named].join(' ');
}

interface OpenFolderProps {
  files: EditorFile[];
  onOpen: (files: ManifestFile[]) => void;
}

export function OpenFolder({ files, onOpen }: OpenFolderProps): ReactNode {
  const { path, values, allowRemote } = useKept(latest);
  const replaces = hasTypedText(files);

  async function open(): Promise<void> {
    const opened = await api.act('/manifests/read', {
      path: path.trim(),
      values: values.trim() || undefined,
      allowRemote,
    });
    const notice = describeSkipped(opened);
    if (opened.files.every(({ problem }) => problem)) {
      throw new Error(opened.files[0]?.problem ?? `No Kubernetes object was found there. ${notice ?? ''}`);
    }
    onOpen(opened.files);
    notifyNotice(notice);
  }

  return (
    <RequestForm action={replaces ? 'Replace' : 'Open'} disabled={!path.trim()} onSubmit={open}>
      <Text size="sm" c="dimmed">
        It is read as <Code>drydock check</Code> reads it. Charts and kustomizations are rendered by your own helm and
        kubectl.
      </Text>
      <PathField
        label="Folder"
        description="Its full path, or that of a chart’s archive."
        kind="folder"
        value={path}
        onChange={(chosen) => latest.set({ ...latest.get(), path: chosen })}
      />
      <PathField
        label="Values file"
        description="Optional, and only for charts."
        kind="file"
        value={values}
        onChange={(chosen) => latest.set({ ...latest.get(), values: chosen })}
      />
      <Checkbox
        label="Let kustomizations fetch remote bases"
        description="As --allow-remote does."
        checked={allowRemote}
        onChange={() => latest.set({ ...latest.get(), allowRemote: !allowRemote })}
      />
      {replaces && <Alert color="yellow">What you open takes the place of what you typed.</Alert>}
    </RequestForm>
  );
}
