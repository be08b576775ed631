import { Alert, Button, Group, Progress, Stack, Text } from '@mantine/core';
import { IconDownload } from '@tabler/icons-react';
import { skipToken, useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { plural } from '../../../core/gke/wording.ts';
import type { CachedImage, ImageProgress } from '../../../core/protocol/engine.ts';
import { IMAGE_PROGRESS_KEY } from '../../api/cache-updates.ts';
import { api } from '../../api/client.ts';
import { queryClient } from '../../api/queries.ts';
import { useAction } from '../../api/use-action.ts';
import { Status } from '../Status.tsx';
import { WithCode } from '../WithCode.tsx';

async function prepareImages(): Promise<void> {
  queryClient.removeQueries({ queryKey: IMAGE_PROGRESS_KEY });
  queryClient.setQueryData(['/status'], await api.act('/images/prepare', {}));
}

function DownloadProgress(): ReactNode {
  const progress = useQuery<ImageProgress>({ queryKey: IMAGE_PROGRESS_KEY, queryFn: skipToken }).data;
  const fraction = progress?.fraction;
  return (
    <Stack gap={4}>
      <Progress aria-label="Download progress" value={(fraction ?? 1) * 100} animated={fraction === undefined} />
      <Text size="xs" c="dimmed" truncate>
        {progress ? `${progress.detail} · ${progress.image}` : 'Starting…'}
      </Text>
    </Stack>
  );
}

/** Whether the images of the default version are on this machine, and their download. */
export function ImageCache({ images }: { images: CachedImage[] }): ReactNode {
  // The download goes on while another screen is shown.
  const prepare = useAction(prepareImages, { key: 'prepare images' });
  const missing = images.filter((image) => !image.present).length;
  return (
    <Stack gap="sm">
      <Group justify="space-between" wrap="nowrap" align="flex-start">
        <div>
          <Text size="sm" fw={600}>
            <Status tone={missing > 0 ? 'idle' : 'ok'}>
              {missing > 0 ? `${plural(missing, 'image')} to download` : 'Every image is here'}
            </Status>
          </Text>
          <Text size="sm" mt={4}>
            {missing > 0
              ? 'Download them now to work offline later. Otherwise the first cluster fetches what it needs.'
              : 'Creating and scaling clusters of the default version needs no network.'}
          </Text>
        </div>
        {missing > 0 && (
          <Button
            size="xs"
            flex="none"
            leftSection={<IconDownload size={14} />}
            loading={prepare.pending}
            onClick={() => prepare.run()}
          >
            Download
          </Button>
        )}
      </Group>
      {prepare.pending && <DownloadProgress />}
      {missing > 0 && prepare.error && (
        <Alert color="red" style={{ whiteSpace: 'pre-wrap' }}>
          <WithCode text={prepare.error.message} />
        </Alert>
      )}
    </Stack>
  );
}
