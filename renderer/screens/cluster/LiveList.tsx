import { IconPlugConnectedX } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import type { LiveTopic, LiveViews } from '../../../core/protocol/live.ts';
import type { ClusterSummary } from '../../../core/protocol/views.ts';
import { useLive } from '../../api/use-live.ts';
import { NOT_RUNNING } from '../../components/cluster-state.ts';
import { EmptyState, Loaded } from '../../components/states.tsx';

export function whyNoKubernetes({ runtime, health }: ClusterSummary): string | undefined {
  return runtime === 'api-only'
    ? 'This is an api-only cluster: a record, with nothing running in it.'
    : NOT_RUNNING[health];
}

function whyUnknown({ health, message }: ClusterSummary): string {
  if (health === 'degraded' && message) return message;
  return 'The control plane is starting, stopping or being upgraded. What is inside shows again when it answers.';
}

interface LiveListProps<Topic extends LiveTopic> {
  cluster: ClusterSummary;
  topic: Topic;
  children: (items: LiveViews[Topic]) => ReactNode;
}

/** A list read from inside the cluster, or why there is none. */
export function LiveList<Topic extends LiveTopic>({ cluster, topic, children }: LiveListProps<Topic>): ReactNode {
  const query = useLive(cluster, topic);
  const reason = whyNoKubernetes(cluster) ?? (query.isSuccess && !query.data ? whyUnknown(cluster) : undefined);
  return reason ? (
    <EmptyState icon={IconPlugConnectedX} color="gray" title="No Kubernetes answers">
      {reason}
    </EmptyState>
  ) : (
    <Loaded query={query} what={`the ${topic}`}>
      {children}
    </Loaded>
  );
}
