import { Box, Button, Progress, Stack, Text } from '@mantine/core';
import { IconDownload, IconPlayerPlay, IconPlayerStop } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { plural } from '../../../core/gke/wording.ts';
import { endedChecks, type LiveRun } from '../../../core/protocol/doctor.ts';
import { api } from '../../api/client.ts';
import { useRead } from '../../api/queries.ts';
import { useAction } from '../../api/use-action.ts';
import { Panel } from '../../components/Panel.tsx';
import { Status, type Tone } from '../../components/Status.tsx';
import { saveFile } from '../../lib/desktop.ts';
import { formatDateTime } from '../../lib/format.ts';
import { ChecksTable } from './ChecksTable.tsx';

function isUnderWay(run: LiveRun | undefined): boolean {
  return run?.state === 'running' || run?.state === 'stopping';
}

function Outcome({ run }: { run: LiveRun }): ReactNode {
  const { state, checks, startTime } = run;
  const failed = checks.filter(({ status }) => status === 'failed').length;
  const outcomes: Record<LiveRun['state'], [string, Tone]> = {
    running: [`${endedChecks(run)} of ${checks.length} checks done`, 'busy'],
    stopping: ['Removing the throwaway clusters', 'busy'],
    passed: ['Every check passed', 'ok'],
    failed: [`${plural(failed, 'check')} failed`, 'bad'],
    stopped: ['Stopped', 'idle'],
  };
  const [words, tone] = outcomes[state];
  return (
    <Stack gap="xs" p="md">
      <Text component="output" size="sm" fw={600}>
        <Status tone={tone}>{words}</Status>
        {!isUnderWay(run) && (
          <Text span size="xs" fw={400} c="dimmed" ml="sm">
            {formatDateTime(startTime)}
          </Text>
        )}
      </Text>
      {isUnderWay(run) && <Progress aria-label="Checks done" value={(endedChecks(run) / checks.length) * 100} />}
    </Stack>
  );
}

export function LiveDoctor(): ReactNode {
  const run = useRead('/doctor/live').data?.run;
  const start = useAction(() => api.act('/doctor/live/start', {}), { failure: 'Could not start the live checks' });
  const stop = useAction(() => api.act('/doctor/live/stop', {}), { failure: 'Could not stop the live checks' });
  const button = isUnderWay(run) ? (
    <Button
      variant="default"
      size="xs"
      leftSection={<IconPlayerStop size={14} />}
      loading={stop.pending || run?.state === 'stopping'}
      onClick={() => stop.run()}
    >
      Stop
    </Button>
  ) : (
    <Button size="xs" leftSection={<IconPlayerPlay size={14} />} loading={start.pending} onClick={() => start.run()}>
      Run live checks
    </Button>
  );
  return (
    <Panel title="Live checks" description="The same as drydock doctor --live." actions={button} flush>
      {run ? (
        <>
          <Outcome run={run} />
          <ChecksTable label="Live checks" checks={run.checks} />
        </>
      ) : (
        <Box p="md" fz="sm">
          Tries each part of Drydock, from pods and DNS to load balancers and backups, on throwaway clusters that it
          then removes. Your own clusters are left alone.
        </Box>
      )}
    </Panel>
  );
}

export function BugReport(): ReactNode {
  const save = useAction(async () => saveFile({ name: 'drydock-report.txt', ...(await api.read('/doctor/report')) }), {
    failure: 'Could not save the report',
  });
  return (
    <Panel title="Bug report">
      <Text size="sm" mb="sm">
        One file with these results, your versions and settings, and the logs of the last live checks. It holds no
        token, key or password.
      </Text>
      <Button
        variant="default"
        size="xs"
        leftSection={<IconDownload size={14} />}
        loading={save.pending}
        onClick={() => save.run()}
      >
        Save report
      </Button>
    </Panel>
  );
}
