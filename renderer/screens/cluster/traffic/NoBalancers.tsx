import { IconRoute } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { hasGatewayApi } from '../../../../core/gke/kinds/gateway.ts';
import { INGRESS } from '../../../../core/gke/kinds/ingress.ts';
import type { ClusterDetail } from '../../../../core/protocol/views.ts';
import gatewaySample from '../../../../examples/traffic/gateway.yaml?raw';
import ingressSample from '../../../../examples/traffic/ingress.yaml?raw';
import { Panel } from '../../../components/Panel.tsx';
import { EmptyState } from '../../../components/states.tsx';
import { ApplySample } from '../ApplySample.tsx';

export function NoBalancers({ detail }: { detail: ClusterDetail }): ReactNode {
  const manifests = [ingressSample, ...(hasGatewayApi(detail.cluster) ? [gatewaySample] : [])].join('---\n');
  const hasIngress = INGRESS.isOn(detail.cluster);
  const action = hasIngress && <ApplySample cluster={detail.summary} name="shop" manifests={manifests} />;
  return (
    <Panel flush>
      <EmptyState icon={IconRoute} title="No load balancers yet" action={action}>
        {hasIngress
          ? 'Each Ingress, Gateway and LoadBalancer Service is drawn here, from its address to its pods. The sample goes into the namespace harbor, and one of its backends fails on purpose.'
          : 'HTTP load balancing is off in this cluster, so only a Service of type LoadBalancer gets one.'}
      </EmptyState>
    </Panel>
  );
}
