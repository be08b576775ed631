import type { LoadBalancer } from '../../../traffic/model.ts';
import { applicationPiece } from './application.ts';
import { controlPiece, SCRIPT_FILE } from './control.ts';
import { networkPiece } from './network.ts';
import { section, type Setting } from './setting.ts';
import { GRACE_MS, OPEN_FILES } from './supervisor.ts';

export const MAIN_FILE = 'haproxy.cfg';

const GLOBAL = [
  'default-path config',
  // The image's own user.
  'uid 99',
  'gid 99',
  // Left alone, both follow the machine, and each of a cluster's proxies would take memory to match.
  'nbthread 2',
  `fd-hard-limit ${OPEN_FILES}`,
  // Google's limit on a request's headers.
  'tune.bufsize 65536',
  `grace ${GRACE_MS}ms`,
  'httpclient.resolvers.disabled on',
  `lua-load ${SCRIPT_FILE}`,
];

/** HAProxy's files, by name. */
export function configuration(balancer: LoadBalancer, setting: Setting): Record<string, string> {
  const traffic = balancer.type === 'network' ? networkPiece(balancer, setting) : applicationPiece(balancer, setting);
  const control = controlPiece(setting);
  const lines = [...section('global', GLOBAL), ...control.lines, ...traffic.lines];
  return { [MAIN_FILE]: `${lines.join('\n')}\n`, ...control.files, ...traffic.files };
}
