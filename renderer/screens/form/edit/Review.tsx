import { Alert, Badge, Button, Group, Loader, Modal, Stack, Text, Timeline } from '@mantine/core';
import { IconAlertTriangle, IconCheck, IconX } from '@tabler/icons-react';
import { useEffect, useState, type ComponentProps, type ReactNode } from 'react';
import { plural } from '../../../../core/gke/wording.ts';
import type { ClusterDetail } from '../../../../core/protocol/views.ts';
import { finished, idle } from '../../../api/await-operations.ts';
import { api, clusterName } from '../../../api/client.ts';
import { useAction } from '../../../api/use-action.ts';
import { recoverFocus } from '../../../lib/focus.ts';
import { notifyDone } from '../../../lib/notify.ts';
import { DrainEffects } from '../../cluster/DrainEffects.tsx';
import { httpOf } from './request.ts';
import type { Step } from './step.ts';
import { remainingSteps, setEdit } from './unsent.ts';

interface ReviewProps {
  detail: ClusterDetail;
  /** They follow the cluster until they are applied. */
  planned: Step[];
  onClose: () => void;
  /** Goes to the cluster's page. */
  onLeave: () => void;
}

const EFFECTS = {
  restarted: { label: 'Restarts nodes', color: 'yellow' },
  replaced: { label: 'Replaces nodes', color: 'orange' },
  removed: { label: 'Removes nodes', color: 'red' },
};

function StepText({ step }: { step: Step }): ReactNode {
  return (
    <>
      <Group gap={8} mb={2}>
        <Text size="sm" fw={600}>
          {step.title}
        </Text>
        {step.nodes && <Badge color={EFFECTS[step.nodes].color}>{EFFECTS[step.nodes].label}</Badge>}
      </Group>
      {step.changes.map(({ label, from, to }) => (
        <Text key={label} size="sm" style={{ overflowWrap: 'anywhere' }}>
          <Text span inherit c="dimmed">
            {label}: {from !== undefined && `${from} → `}
          </Text>
          {to}
        </Text>
      ))}
      {step.caution && (
        <Alert color="yellow" role="note" mt={6} p="xs" icon={<IconAlertTriangle size={16} />}>
          {step.caution}
        </Alert>
      )}
    </>
  );
}

const SIZING = ['addPool', 'resizePool', 'deletePool'];

function drainOf({ request, nodes }: Step): Omit<ComponentProps<typeof DrainEffects>, 'detail'> | undefined {
  const pool = 'pool' in request ? request.pool : undefined;
  if (nodes === 'replaced') return { change: 'replace', pool };
  if (request.kind === 'deletePool') return { change: 'delete', pool };
  return nodes && request.kind === 'resizePool' ? { change: 'resize', pool, size: request.nodeCount } : undefined;
}

/** What a step that takes a pool's nodes away does to the pods that run there now. */
function StepEffects({ detail, step, steps }: { detail: ClusterDetail; step: Step; steps: Step[] }): ReactNode {
  const drain = drainOf(step);
  if (!drain || detail.summary.runtime === 'api-only') return null;
  return (
    <Stack gap={4} mt={6}>
      {steps.some((other) => other !== step && SIZING.includes(other.request.kind)) && (
        <Text size="xs" c="dimmed">
          Not counting the nodes that the other steps add or remove:
        </Text>
      )}
      <DrainEffects detail={detail} {...drain} />
    </Stack>
  );
}

/** Shows what an edit will send, and then sends it. The series goes on if the user leaves for another screen. */
export function Review({ detail, planned, onClose, onLeave }: ReviewProps): ReactNode {
  const cluster = detail.summary;
  const [done, setDone] = useState(0);
  // A modal gives the focus back when it closes, but this one is removed while open.
  const [opener] = useState(document.activeElement);
  useEffect(() => () => recoverFocus(opener), [opener]);

  async function sendAll(reviewed: Step[]): Promise<void> {
    for (const [index, { title }] of reviewed.entries()) {
      await idle(cluster);
      // A request holds whole lists, such as all the labels, so an older one would undo what others did meanwhile.
      const step = (await remainingSteps(cluster)).find((each) => each.title === title);
      if (step) {
        const { method, path, body } = httpOf(step.request);
        await finished(await api.gke(method, clusterName(cluster) + path, body));
      }
      setDone(index + 1);
    }
    setEdit(cluster.id, undefined);
    notifyDone(`${cluster.name} is updated.`);
  }
  const apply = useAction(sendAll, { failure: `Could not finish editing ${cluster.name}`, onDone: onLeave });
  const steps = apply.input ?? planned;

  function bullet(index: number): ReactNode {
    if (index < done) return <IconCheck size={14} aria-label="Done" />;
    if (index === done && apply.pending) return <Loader size={12} aria-label="Under way" />;
    if (index === done && apply.error) return <IconX size={14} aria-label="Failed" />;
    return <Text fz={11}>{index + 1}</Text>;
  }

  return (
    <Modal opened onClose={apply.pending ? onLeave : onClose} title={`Changes to ${cluster.name}`} size={620}>
      <Text size="sm" c="dimmed" mb="lg">
        This takes {plural(steps.length, 'request')}
        {steps.length > 1 && ', sent one after another while this window stays open'}.
      </Text>
      <Timeline active={done - 1} bulletSize={22} lineWidth={2}>
        {steps.map((step, index) => (
          <Timeline.Item key={index} bullet={bullet(index)} mt={index > 0 ? 'md' : 0}>
            <StepText step={step} />
            {!apply.input && <StepEffects detail={detail} step={step} steps={steps} />}
          </Timeline.Item>
        ))}
      </Timeline>
      {apply.error && (
        <Alert color="red" mt="lg" title={`Step ${done + 1} failed`} icon={<IconAlertTriangle size={18} />}>
          {apply.error.message} What was not applied is still in the form.
        </Alert>
      )}
      <Group justify="flex-end" gap="xs" mt="lg">
        <Button variant="default" data-autofocus onClick={apply.pending ? onLeave : onClose}>
          {apply.pending ? 'Watch on the cluster page' : 'Back to the form'}
        </Button>
        {!apply.error && (
          <Button loading={apply.pending} onClick={() => apply.run(planned)}>
            Apply changes
          </Button>
        )}
      </Group>
    </Modal>
  );
}
