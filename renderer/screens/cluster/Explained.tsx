import { Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { Status, type Tone } from '../../components/Status.tsx';

export interface Standing {
  tone: Tone;
  label: string;
  cause?: string;
}

/** A table's status cell: the state, over its cause. */
export function Explained({ tone, label, cause }: Standing): ReactNode {
  return (
    <>
      <Status tone={tone}>{label}</Status>
      {cause && (
        <Text size="xs" c="dimmed" mt={1} ml={16} miw={150} lineClamp={6} title={cause}>
          {cause}
        </Text>
      )}
    </>
  );
}
