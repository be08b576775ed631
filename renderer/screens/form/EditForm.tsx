import { Alert } from '@mantine/core';
import { useNavigate } from '@tanstack/react-router';
import { useMemo, useState, type ReactNode } from 'react';
import { plural } from '../../../core/gke/wording.ts';
import type { ClusterDetail } from '../../../core/protocol/views.ts';
import { ApiOnlyBadge, HealthBadge, ModeBadge } from '../../components/badges.tsx';
import { whyNotRunning } from '../../components/cluster-state.ts';
import { Page } from '../../components/Page.tsx';
import { useKept } from '../../lib/kept.ts';
import { clusterPage } from '../../lib/pages.ts';
import { ClusterForm } from './ClusterForm.tsx';
import { rebase } from './edit/rebase.ts';
import { planEdit } from './edit/plan.ts';
import { dryRun } from './edit/dry-run.ts';
import { Review } from './edit/Review.tsx';
import { setEdit, unsentEdits } from './edit/unsent.ts';
import { fromCluster } from './model/from-cluster.ts';
import { withInputProblems } from './model/problems.ts';
import { keyOf } from './model/to-cluster.ts';

export function EditForm({ detail, deleted }: { detail: ClusterDetail; deleted: boolean }): ReactNode {
  const { summary, cluster, sizes } = detail;
  const navigate = useNavigate();
  const showCluster = (): void => void navigate(clusterPage(summary));
  const cancel = (): void => {
    setEdit(summary.id, undefined);
    showCluster();
  };
  const live = useMemo(() => fromCluster(summary, cluster, sizes), [summary, cluster, sizes]);
  const edit = useKept(unsentEdits)[summary.id];
  const [reviewing, setReviewing] = useState(false);
  const draft = useMemo(() => (edit ? rebase(edit.base, edit.draft, live) : live), [edit, live]);
  const steps = planEdit(live, draft, cluster);
  const changes = steps.reduce(
    (sum, step) => sum + (step.request.kind === 'addPool' ? 1 : Math.max(1, step.changes.length)),
    0,
  );
  const replaces = steps.some(({ nodes }) => nodes === 'replaced');

  const obstacle = deleted ? 'The cluster has been deleted.' : whyNotRunning(summary);

  const badges = (
    <>
      {!deleted && <HealthBadge health={summary.health} />}
      <ModeBadge mode={summary.mode} />
      {summary.runtime === 'api-only' && <ApiOnlyBadge />}
    </>
  );
  return (
    <Page back title={`Edit ${summary.name}`} badges={badges} description="Nothing is sent until you have reviewed it.">
      <ClusterForm
        draft={draft}
        onChange={(next) => setEdit(summary.id, { base: live, draft: next })}
        onCancel={cancel}
        notice={obstacle && <Alert color="yellow">{obstacle}</Alert>}
        editing={{ detail, live }}
        problems={withInputProblems(draft, dryRun(keyOf(live), cluster, steps).problems)}
        status={
          changes === 0 ? 'No changes' : `${plural(changes, 'change')}${replaces ? '; nodes will be replaced' : ''}`
        }
        submit={{
          label: 'Review changes',
          run: () => setReviewing(true),
          disabled: changes === 0 || obstacle !== undefined,
        }}
      />
      {reviewing && (
        <Review detail={detail} planned={steps} onLeave={showCluster} onClose={() => setReviewing(false)} />
      )}
    </Page>
  );
}
