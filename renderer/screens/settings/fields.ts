import type { Settings } from '../../../core/protocol/settings.ts';

/** `list` has one item a line, and `map` one `key=value` a line. */
type Kind = 'text' | 'number' | 'multiline' | 'list' | 'map';

export interface Field {
  key: keyof Settings;
  kind: Kind;
  label: string;
  description: string;
  placeholder?: string;
  /** The only values that a text can have, with their labels. */
  choices?: Record<string, string>;
}

export interface Section {
  title: string;
  description?: string;
  fields: Field[];
}

export const ENGINE: Section = {
  title: 'Engine and node budget',
  fields: [
    {
      key: 'engineHost',
      kind: 'text',
      label: 'Engine address',
      description: 'In the form of DOCKER_HOST.',
      placeholder: 'The first engine found',
    },
    {
      key: 'nodeBudget',
      kind: 'number',
      label: 'Node budget',
      description:
        'The most real nodes that all clusters may run together. Unless more are simulated, they get a quota error.',
      placeholder: 'From the engine’s memory',
    },
    {
      key: 'simulateNodes',
      kind: 'text',
      choices: { never: 'Never', 'beyond-budget': 'Beyond the node budget', always: 'Always' } satisfies Record<
        Settings['simulateNodes'],
        string
      >,
      label: 'Simulate nodes',
      description: 'Which new nodes have no container. Their pods are scheduled, but run nothing and get no traffic.',
    },
  ],
};

export const DELAYS: Section = {
  title: 'Delays',
  description: 'In seconds. Short ones make a rehearsal quicker than on GKE.',
  fields: [
    {
      key: 'scaleDownDelaySeconds',
      kind: 'number',
      label: 'Scale-down delay',
      description: 'How long a node stays underused before the autoscaler removes it.',
    },
    {
      key: 'repairDelaySeconds',
      kind: 'number',
      label: 'Repair delay',
      description: 'How long a node stays down before auto-repair replaces it.',
    },
    {
      key: 'drainTimeoutSeconds',
      kind: 'number',
      label: 'Drain timeout',
      description: 'How long a drain waits on disruption budgets before it deletes the pods.',
    },
  ],
};

export const IMAGES: Section = {
  title: 'Image sources',
  fields: [
    {
      key: 'k3sImages',
      kind: 'map',
      label: 'k3s images',
      description: 'Replaces the image of a minor version. One a line.',
      placeholder: '1.34=registry.example.com/k3s:v1.34',
    },
    {
      key: 'wardenImage',
      kind: 'text',
      label: 'Cluster agent image',
      description: 'A Node.js image, which runs Autopilot’s warden and the metadata server.',
      placeholder: 'The default',
    },
    {
      key: 'registryMirrors',
      kind: 'map',
      label: 'Registry mirrors',
      description: 'A registry’s host, or *, and its mirror. One a line.',
      placeholder: '*=https://mirror.example.com',
    },
  ],
};

export const ADDRESSES: Section = {
  title: 'Ports and addresses',
  fields: [
    {
      key: 'port',
      kind: 'number',
      label: 'API port',
      description: 'On loopback only. Takes effect at the next start.',
    },
    {
      key: 'subnetPool',
      kind: 'text',
      label: 'Subnet range',
      description: 'Each new cluster’s network is a /24 out of this range.',
    },
    {
      key: 'podResolvers',
      kind: 'list',
      label: 'DNS servers for pods',
      description: 'Up to three addresses, one a line.',
      placeholder: 'The engine’s resolver',
    },
    {
      key: 'podGoogleApis',
      kind: 'text',
      choices: { emulated: 'Emulated by Drydock', real: 'Google’s real ones' } satisfies Record<
        Settings['podGoogleApis'],
        string
      >,
      label: 'Google APIs for pods',
      description: 'Where the pods of new clusters find Cloud Storage, Secret Manager and IAM Credentials.',
    },
  ],
};

export const PROXY: Section = {
  title: 'Proxy',
  description: 'For nodes, when they pull images.',
  fields: [
    {
      key: 'httpProxy',
      kind: 'text',
      label: 'HTTP proxy',
      description: 'For registries without TLS.',
      placeholder: 'None',
    },
    {
      key: 'httpsProxy',
      kind: 'text',
      label: 'HTTPS proxy',
      description: 'For all other registries.',
      placeholder: 'None',
    },
    {
      key: 'noProxy',
      kind: 'text',
      label: 'Hosts reached directly',
      description: 'Separated by commas.',
      placeholder: 'None',
    },
    {
      key: 'extraCa',
      kind: 'multiline',
      label: 'Extra CA certificates',
      description: 'In PEM, for a proxy or registry with its own authority.',
      placeholder: 'None',
    },
  ],
};

export function toText(value: Settings[keyof Settings]): string {
  if (Array.isArray(value)) return value.join('\n');
  if (typeof value !== 'object') return String(value ?? '');
  return Object.entries(value)
    .map((entry) => entry.join('='))
    .join('\n');
}

function toEntry(line: string): [string, string] {
  const [key = '', ...value] = line.split('=');
  return [key.trim(), value.join('=').trim()];
}

/** Empty text is `null`, the default. What is malformed is sent as typed, for the emulator to say what is wrong. */
export function fromText(kind: Kind, typed: string): unknown {
  const text = typed.trim();
  if (!text) return null;
  const lines = text.split(/\s*\n\s*/);
  if (kind === 'list') return lines;
  if (kind === 'map') return Object.fromEntries(lines.map(toEntry));
  return kind === 'number' && Number.isFinite(Number(text)) ? Number(text) : text;
}
