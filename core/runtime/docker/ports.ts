// The ports on 127.0.0.1 through which this machine reaches containers.
import { randomInt } from 'node:crypto';
import { createServer } from 'node:net';

interface PortRange {
  first: number;
  count: number;
}

/** All are below every system's range for outgoing connections, which would take a port while its container is stopped. */
export const PORTS = {
  registry: { first: 15_000, count: 2000 },
  components: { first: 17_000, count: 4000 },
  controlPlanes: { first: 21_000, count: 8000 },
};
const ATTEMPTS = 200;

/** How engines refuse to start a container whose port another program has. */
export const PORT_TAKEN = /port is already allocated|ports are not available|bind.*address already in use/i;

export function isPortFree(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const server = createServer().on('error', () => resolve(false));
    server.listen(port, '127.0.0.1', () => server.close(() => resolve(true)));
  });
}

export async function freePort({ first, count }: PortRange, taken: number[]): Promise<number> {
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const port = first + randomInt(count);
    if (!taken.includes(port) && (await isPortFree(port))) return port;
  }
  throw new Error(`No port from ${first} to ${first + count - 1} is free on 127.0.0.1.`);
}
