import { Button } from '@mantine/core';
import type { ReactNode } from 'react';
import type { ClusterSummary } from '../../../core/protocol/views.ts';
import { api } from '../../api/client.ts';
import { useAction } from '../../api/use-action.ts';

interface ApplySampleProps {
  cluster: ClusterSummary;
  /** Completes "Apply the sample …". */
  name: string;
  manifests: string;
  onDone?: () => void;
}

/** The button of an empty panel, which applies something for it to show. */
export function ApplySample({ cluster, name, manifests, onDone }: ApplySampleProps): ReactNode {
  async function applyAll(): Promise<void> {
    const refused = (await api.actOnCluster(cluster, '/apply', { manifests })).find(({ error }) => error);
    if (refused) throw new Error(`${refused.kind} ${refused.name}: ${refused.error}`);
  }
  const apply = useAction(applyAll, { failure: 'Could not apply the sample', onDone });
  return (
    <Button variant="default" loading={apply.pending} onClick={() => apply.run()}>
      Apply the sample {name}
    </Button>
  );
}
