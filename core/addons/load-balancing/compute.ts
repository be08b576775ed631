import type { AddonContext } from '../../clusters/addons/addon.ts';
import { lastSegment, regionOf } from '../../gke/names.ts';
import type { ComputeResources } from '../../traffic/model.ts';

/** The fields that count here, of whichever kind has them. */
interface Stored {
  name: string;
  /** These two are links. */
  region?: string;
  network?: string;
  address: string;
  prefixLength?: number;
  ipCidrRange?: string;
  purpose?: string;
  role?: string;
}

const KINDS = ['addresses', 'subnetworks', 'sslPolicies', 'securityPolicies'] as const;
const PROXY_ONLY = ['REGIONAL_MANAGED_PROXY', 'INTERNAL_HTTPS_LOAD_BALANCER'];

/** What the Compute API holds for this cluster's load balancers. */
export class StoredCompute {
  readonly #context: AddonContext;

  constructor(context: AddonContext) {
    this.#context = context;
  }

  onChange(listener: () => void): void {
    this.#context.stored.onChange(KINDS, listener);
  }

  resources(): ComputeResources {
    const { project } = this.#context.declared().cluster.key;
    const list = (kind: (typeof KINDS)[number]): Stored[] => this.#context.stored.list(kind, `projects/${project}/`);
    return {
      addresses: list('addresses')
        .filter(({ prefixLength }) => !prefixLength)
        .map(({ name, region, address }) => ({ name, region: region && lastSegment(region), address })),
      hasProxyOnlySubnet: this.proxyOnlyRange() !== undefined,
      sslPolicies: list('sslPolicies').map(({ name }) => name),
      securityPolicies: list('securityPolicies').map(({ name }) => name),
    };
  }

  /** Of the active proxy-only subnet in the cluster's network and region. */
  proxyOnlyRange(): string | undefined {
    const { key, cluster } = this.#context.declared().cluster;
    const network = cluster.networkConfig?.network ?? '';
    // With Shared VPC, the network is another project's.
    const region = `projects/${network.split('/')[1]}/regions/${regionOf(key.location)}/`;
    const isActive = ({ purpose = '', role }: Stored): boolean => PROXY_ONLY.includes(purpose) && role === 'ACTIVE';
    const subnets = this.#context.stored.list<Stored>('subnetworks', region);
    return subnets.find((subnet) => isActive(subnet) && subnet.network?.endsWith(`/${network}`))?.ipCidrRange;
  }
}
