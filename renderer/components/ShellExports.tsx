import { SegmentedControl, Stack } from '@mantine/core';
import { useOs } from '@mantine/hooks';
import { useState, type ReactNode } from 'react';
import type { Shell } from '../../core/protocol/routes.ts';
import { useRead } from '../api/queries.ts';
import { CodeBlock } from './CodeBlock.tsx';
import { Loaded } from './states.tsx';

const SHELLS: { value: Shell; label: string }[] = [
  { value: 'bash', label: 'bash, zsh' },
  { value: 'fish', label: 'fish' },
  { value: 'powershell', label: 'PowerShell' },
];

const SHOWN =
  /^(export |set -gx |\$Env:)(CLOUDSDK_CONFIG|KUBECONFIG|GOOGLE_PROJECT|TF_WORKSPACE|\w+_TOKEN|\w+_CONTAINER(_CUSTOM_ENDPOINT)?)\b/;

/** The copy has hundreds of lines, and the token, which stays off a screen that may be shared. */
function preview(exports: string): string {
  const lines = exports.trimEnd().split('\n');
  const shown = lines.filter((line) => SHOWN.test(line)).map((line) => line.replace(/(_TOKEN\b[ =]+).+/, '$1••••••••'));
  return [...shown, `# The copy has ${lines.length - shown.length} more lines, most of them for other APIs.`].join(
    '\n',
  );
}

/** What `drydock env` prints. */
export function ShellExports(): ReactNode {
  const os = useOs({ getValueInEffect: false });
  const [shell, setShell] = useState<Shell>(os === 'windows' ? 'powershell' : 'bash');
  return (
    <Stack gap="xs">
      <SegmentedControl size="xs" w="fit-content" aria-label="Shell" data={SHELLS} value={shell} onChange={setShell} />
      <Loaded query={useRead('/env', { shell })} what="the shell exports">
        {({ text }) => <CodeBlock label="drydock env" code={text} masked={preview(text)} />}
      </Loaded>
    </Stack>
  );
}
