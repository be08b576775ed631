import { Button, FileButton } from '@mantine/core';
import { IconUpload } from '@tabler/icons-react';
import { useRef, type ReactNode } from 'react';
import { plural } from '../../../../core/gke/wording.ts';
import { ApiError } from '../../../../core/protocol/client.ts';
import type { BucketView } from '../../../../core/protocol/cloud.ts';
import { useAction } from '../../../api/use-action.ts';
import { confirm } from '../../../components/confirm.tsx';
import { firstFew } from '../../../lib/format.ts';
import { notifyDone, notifyError } from '../../../lib/notify.ts';
import { uploadObject } from './requests.ts';

const NAME_TAKEN = 412;
const MOST_NAMED = 5;

export function UploadButton({ bucket, prefix }: { bucket: BucketView; prefix: string }): ReactNode {
  const forgetChoice = useRef<() => void>(null);
  const upload = useAction(send, { key: `upload ${bucket.name}/${prefix}` });

  function askToReplace(files: File[]): void {
    const names = files.map(({ name }) => name);
    const fate = bucket.versioning ? 'is kept as an earlier version' : 'will be lost for good';
    confirm({
      title: `Replace ${plural(files.length, 'object')}?`,
      message: `This folder already has ${firstFew(names, MOST_NAMED)}. What is there now ${fate}.`,
      action: 'Replace',
      danger: true,
      onConfirm: () => upload.run({ files, replace: true }),
    });
  }

  async function send({ files, replace }: { files: File[]; replace: boolean }): Promise<void> {
    const taken: File[] = [];
    let sent = 0;
    for (const file of files) {
      try {
        await uploadObject(bucket.name, prefix + file.name, file, replace);
        sent++;
      } catch (error) {
        if (error instanceof ApiError && error.status === NAME_TAKEN) taken.push(file);
        else notifyError(`Could not upload ${file.name}`, error);
      }
    }
    if (sent > 0) notifyDone(`Uploaded ${plural(sent, 'file')} to gs://${bucket.name}/${prefix}`);
    if (taken.length > 0) askToReplace(taken);
  }

  function choose(files: File[]): void {
    upload.run({ files, replace: false });
    forgetChoice.current?.();
  }

  return (
    <FileButton multiple resetRef={forgetChoice} onChange={choose}>
      {(props) => (
        <Button {...props} size="xs" leftSection={<IconUpload size={14} />} loading={upload.pending}>
          Upload files
        </Button>
      )}
    </FileButton>
  );
}
