import type { CoreV1EventList, V1Ingress, V1Service, V1ServiceStatus } from '@kubernetes/client-node';
import { LOCAL_URLS } from '../../../addons/load-balancing/services/local-urls.ts';
import { answerAt } from '../../local-url.ts';
import { eventually, type CheckContext, type CheckDefinition } from '../check.ts';
import { apply, NAMESPACE, nodeNames, read, STANDARD } from '../clusters.ts';
import { awaitDns, GREETING, reachWeb, WEB, webService } from '../pods.ts';

/** By address, so that a fault of DNS is not taken for one of the network. The web server is on node 0. */
async function reachFrom(context: CheckContext, name: string, nodeIndex: number): Promise<void> {
  const service = await eventually(context, () => read<V1Service>(context, STANDARD, `${NAMESPACE}/services/${WEB}`));
  const node = (await nodeNames(context, STANDARD))[nodeIndex];
  await reachWeb(context, STANDARD, { name, node, host: service.spec?.clusterIP ?? '' });
}

export const sameNode: CheckDefinition = {
  name: 'service-same-node',
  needs: ['pod'],
  fix: 'The kernel must filter bridged traffic. Run `sudo modprobe br_netfilter` where the engine runs, and add br_netfilter to /etc/modules-load.d.',
  async run(context) {
    await reachFrom(context, 'same-node', 0);
    return 'A pod reaches a Service whose backend is on its own node.';
  },
};

export const otherNode: CheckDefinition = {
  name: 'service-other-node',
  needs: ['pod'],
  fix: "Let the firewall or VPN of the engine's machine pass traffic between containers of one network, or set subnetPool to a range that it leaves alone.",
  async run(context) {
    await reachFrom(context, 'other-node', 1);
    return 'A pod reaches a Service whose backend is on another node.';
  },
};

export const dns: CheckDefinition = {
  name: 'dns',
  // DNS is a Service itself.
  needs: [sameNode.name, otherNode.name],
  fix: 'Run `drydock images prepare` if the DNS pod lacks its image. If it keeps restarting, set podResolvers to a DNS server that is not on this machine.',
  async run(context) {
    await awaitDns(context, STANDARD);
    const nodes = await nodeNames(context, STANDARD);
    for (const [index, node] of nodes.entries()) {
      await reachWeb(context, STANDARD, { name: `by-name-${index}`, node, host: WEB });
    }
    return 'Pods on both nodes reach a Service by its name.';
  },
};

async function whyNoAddress(context: CheckContext, uid = ''): Promise<string> {
  const warnings = `${NAMESPACE}/events?fieldSelector=type%3DWarning,involvedObject.uid%3D${uid}`;
  const { items } = await read<CoreV1EventList>(context, STANDARD, warnings);
  return items.at(-1)?.message ?? 'The load balancer has no address.';
}

interface Balanced {
  metadata?: V1Service['metadata'];
  status?: Pick<V1ServiceStatus, 'loadBalancer'> & { addresses?: { value: string }[] };
}

/** `path` is that of a Service, an Ingress or a Gateway. Gives its address. */
function reachLocally(context: CheckContext, path: string): Promise<string> {
  return eventually(context, async () => {
    const { metadata, status } = await read<Balanced>(context, STANDARD, path);
    const url = (JSON.parse(metadata?.annotations?.[LOCAL_URLS] ?? '{}') as Record<string, string>)[80];
    const address = status?.loadBalancer?.ingress?.[0]?.ip ?? status?.addresses?.[0]?.value;
    if (!url || !address) throw new Error(await whyNoAddress(context, metadata?.uid));
    const answer = await answerAt(url, context.signal).then(
      ({ text }) => text,
      (error: Error) => error.message,
    );
    if (answer !== GREETING) throw new Error(`${url} does not give the pod's answer: ${answer}`);
    return address;
  });
}

export const loadBalancer: CheckDefinition = {
  name: 'load-balancer',
  needs: ['pod'],
  fix: 'Run `drydock images prepare` if the proxy lacks its image. Let the engine publish ports on 127.0.0.1 in your firewall or security software.',
  async run(context) {
    await apply(context, STANDARD, webService('public', 'LoadBalancer'));
    const host = await reachLocally(context, `${NAMESPACE}/services/public`);
    await reachWeb(context, STANDARD, { name: 'by-load-balancer', host });
    return 'This machine and a pod reach a server through a Service of type LoadBalancer.';
  },
};

export const ingress: CheckDefinition = {
  name: 'ingress',
  needs: [loadBalancer.name],
  fix: "Let the firewall or VPN of the engine's machine pass traffic between containers of one network, since health checks travel that way.",
  async run(context) {
    const spec = { defaultBackend: { service: { name: WEB, port: { number: 80 } } } };
    const object: V1Ingress = { apiVersion: 'networking.k8s.io/v1', kind: 'Ingress', metadata: { name: WEB }, spec };
    await apply(context, STANDARD, object);
    await reachLocally(context, `/apis/networking.k8s.io/v1/namespaces/default/ingresses/${WEB}`);
    return 'This machine reaches a pod through an Ingress, once it has passed its health check.';
  },
};

export const gateway: CheckDefinition = {
  name: 'gateway',
  needs: [loadBalancer.name],
  fix: 'Mend the check "ingress" if that failed. If the setting k3sImages is set, it must name releases of k3s.',
  async run(context) {
    const [apiVersion, metadata] = ['gateway.networking.k8s.io/v1', { name: WEB }];
    const listeners = [{ name: 'http', port: 80, protocol: 'HTTP' }];
    const rules = [{ backendRefs: [{ name: WEB, port: 80 }] }];
    const objects = [
      {
        apiVersion,
        kind: 'Gateway',
        metadata,
        spec: { gatewayClassName: 'gke-l7-global-external-managed', listeners },
      },
      { apiVersion, kind: 'HTTPRoute', metadata, spec: { parentRefs: [{ name: WEB }], rules } },
    ];
    await apply(context, STANDARD, ...objects);
    await reachLocally(context, `/apis/${apiVersion}/namespaces/default/gateways/${WEB}`);
    return 'This machine reaches a pod through a Gateway and its route.';
  },
};
