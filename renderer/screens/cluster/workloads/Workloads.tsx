import { Button, Drawer, Text } from '@mantine/core';
import { IconBox } from '@tabler/icons-react';
import { useState, type ReactNode } from 'react';
import { plural, sizeText } from '../../../../core/gke/wording.ts';
import type { PodView, WorkloadView } from '../../../../core/protocol/live.ts';
import type { ClusterSummary } from '../../../../core/protocol/views.ts';
import { useLive } from '../../../api/use-live.ts';
import { DataTable, TwoLines, type Column } from '../../../components/DataTable.tsx';
import { Panel } from '../../../components/Panel.tsx';
import { EmptyState } from '../../../components/states.tsx';
import { Ago } from '../../../components/time.tsx';
import { formatCpu } from '../../../lib/format.ts';
import { podId } from '../../../lib/pods.ts';
import { Explained, type Standing } from '../Explained.tsx';
import { LiveList, whyNoKubernetes } from '../LiveList.tsx';
import { useEventsAbout, type EventsAbout } from '../use-events-about.ts';
import { useObjectFilter } from '../use-object-filter.tsx';
import { PodIdentity } from './PodIdentity.tsx';
import { PodLog } from './PodLog.tsx';
import { podStanding, workloadStanding } from './standings.ts';

function byName(a: PodView | WorkloadView, b: typeof a): number {
  const [first, second] = a.namespace === b.namespace ? [a.name, b.name] : [a.namespace, b.namespace];
  return Number(first > second) - Number(first < second);
}

function Kind({ workload: { kind, schedule } }: { workload: WorkloadView }): ReactNode {
  const when = schedule && (
    <>
      {schedule.cron} ·{' '}
      {schedule.lastTime ? (
        <>
          last run <Ago time={schedule.lastTime} />
        </>
      ) : (
        'not run yet'
      )}
    </>
  );
  return <TwoLines below={when}>{kind}</TwoLines>;
}

function workloadColumns(eventsAbout: EventsAbout): Column<WorkloadView>[] {
  return [
    { header: 'Name', sortBy: ({ name }) => name, cell: ({ name }) => <b style={{ fontWeight: 600 }}>{name}</b> },
    { header: 'Status', width: '34%', cell: (workload) => <Explained {...workloadStanding(workload, eventsAbout)} /> },
    { header: 'Kind', kind: 'fit', sortBy: ({ kind }) => kind, cell: (workload) => <Kind workload={workload} /> },
    { header: 'Namespace', sortBy: ({ namespace }) => namespace, cell: ({ namespace }) => namespace },
    {
      header: 'Created',
      kind: 'numeric',
      sortBy: ({ createTime }) => createTime,
      cell: ({ createTime }) => <Ago time={createTime} />,
    },
  ];
}

function podColumns(
  standingOf: (pod: PodView) => Standing,
  openLog: (pod: PodView) => void,
  openIdentity: (pod: PodView) => void,
): Column<PodView>[] {
  return [
    {
      header: 'Name',
      width: '23%',
      sortBy: ({ name }) => name,
      cell: (pod) => <TwoLines below={pod.namespace}>{pod.name}</TwoLines>,
    },
    {
      header: 'Status',
      sortBy: ({ status }) => status,
      cell: (pod) => <Explained {...standingOf(pod)} />,
    },
    {
      header: 'Ready',
      kind: 'fit',
      sortBy: ({ restarts }) => restarts,
      cell: ({ readyContainers, restarts }) => (
        <TwoLines below={restarts > 0 && plural(restarts, 'restart')}>{readyContainers}</TwoLines>
      ),
    },
    {
      header: 'Node',
      sortBy: ({ node }) => node ?? '',
      width: '20%',
      cell: ({ node }) => (
        <Text size="xs" c="dimmed">
          {node ?? '–'}
        </Text>
      ),
    },
    {
      header: 'Requests',
      kind: 'numeric',
      sortBy: ({ requests }) => requests.cpuMillis,
      cell: ({ requests }) => (
        <TwoLines below={sizeText(requests.memoryBytes)}>{formatCpu(requests.cpuMillis)} CPU</TwoLines>
      ),
    },
    {
      header: 'Details',
      kind: 'actions',
      cell: (pod) => (
        <>
          <Button
            variant="subtle"
            size="compact-sm"
            aria-label={`Identity of ${pod.name}`}
            onClick={() => openIdentity(pod)}
          >
            Identity
          </Button>
          <Button variant="subtle" size="compact-sm" aria-label={`Log of ${pod.name}`} onClick={() => openLog(pod)}>
            Log
          </Button>
        </>
      ),
    },
  ];
}

export function Workloads({ cluster }: { cluster: ClusterSummary }): ReactNode {
  const filter = useObjectFilter('workloads and pods');
  const [logged, setLogged] = useState<PodView>();
  const [identified, setIdentified] = useState<PodView>();
  const eventsAbout = useEventsAbout(cluster);
  const claims = useLive(cluster, 'claims').data ?? [];
  const claimsByName = new Map(claims.map((claim) => [`${claim.namespace}/${claim.name}`, claim]));
  // The first panel says why not.
  const answers = useLive(cluster, 'workloads').data && !whyNoKubernetes(cluster);
  const none = (what: string): ReactNode => (
    <EmptyState icon={IconBox} title={filter.searching ? `No ${what} match` : `No ${what} of yours yet`}>
      {!filter.searching && 'Apply a manifest here, or connect kubectl.'}
    </EmptyState>
  );
  return (
    <>
      <Panel title="Workloads" actions={filter.controls} flush>
        <LiveList cluster={cluster} topic="workloads">
          {(workloads) => (
            <DataTable
              virtual
              label="Workloads"
              rows={workloads.filter((workload) => filter.keeps(workload, workload.kind, workload.status)).sort(byName)}
              columns={workloadColumns(eventsAbout)}
              rowKey={({ kind, namespace, name }) => `${kind}/${namespace}/${name}`}
              empty={none('workloads')}
            />
          )}
        </LiveList>
      </Panel>
      {answers && (
        <Panel title="Pods" flush>
          <LiveList cluster={cluster} topic="pods">
            {(pods) => (
              <DataTable
                virtual
                label="Pods"
                rows={pods
                  .filter((pod) =>
                    filter.keeps(pod, pod.status, pod.node, pod.owner?.kind, pod.simulated && 'simulated'),
                  )
                  .sort(byName)}
                columns={podColumns((pod) => podStanding(pod, claimsByName, eventsAbout), setLogged, setIdentified)}
                rowKey={podId}
                empty={none('pods')}
              />
            )}
          </LiveList>
        </Panel>
      )}
      <Drawer opened={logged !== undefined} onClose={() => setLogged(undefined)} title={logged?.name} size={760}>
        {logged && <PodLog key={podId(logged)} cluster={cluster} pod={logged} />}
      </Drawer>
      <Drawer
        opened={identified !== undefined}
        onClose={() => setIdentified(undefined)}
        title={identified && `Identity of ${identified.name}`}
        size={760}
      >
        {identified && <PodIdentity cluster={cluster} pod={identified} />}
      </Drawer>
    </>
  );
}
