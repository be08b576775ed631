import type { Addon } from '../../clusters/addons/addon.ts';
import { mutatingWebhook, webhookPath } from '../../kube/admission.ts';
import { GROUP, PLURAL, regionalClass } from './applications.ts';
import { WEBHOOK } from './webhook.ts';

/** The Stateful HA operator. `agent.ts` gives StatefulSets regional storage, and the app fails their pods over. */
export const statefulHa: Addon = {
  name: 'stateful-ha',
  enabled: ({ addonsConfig }) => addonsConfig?.statefulHaConfig?.enabled === true,
  objects: ({ caCertificate }) => [
    { object: regionalClass(), mode: 'EnsureExists' },
    mutatingWebhook(WEBHOOK, caCertificate),
  ],
  leftovers: [webhookPath(WEBHOOK)],
  agent: { config: () => ({}), rights: [{ apiGroups: [GROUP], resources: [PLURAL], verbs: ['get'] }] },
  start: async (context) => (await import('./controller.ts')).protectApplications(context),
};
