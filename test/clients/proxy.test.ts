import { once } from 'node:events';
import { Agent, createServer, request } from 'node:http';
import http2 from 'node:http2';
import https from 'node:https';
import { connect, createServer as createTcpServer } from 'node:net';
import { buffer, text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { ENDPOINT_SLICES, PODS, SERVICES } from '../../core/kube/resources.ts';
import { createAuthority, issueServer } from '../../core/runtime/certificates.ts';
import { READINESS_GATE } from '../../core/traffic/neg-names.ts';
import { backend, HEALTH_CHECK, send, slices, startProxy, TOKEN } from './proxy-rig.ts';
import { until } from '../support/until.ts';

const [HTTP, HTTPS] = [16_080, 16_443];
const URL = `http://127.0.0.1:${HTTP}`;
const OWNER = { kind: 'Gateway', namespace: 'default', name: 'test', uid: 'uid' };
const NOT_FOUND = { match: {}, action: { type: 'respond', status: 404, body: 'not "found" \n' } };

const servers = [];
async function listen(server, name) {
  servers.push(server);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { name, port: server.address().port, server };
}

/** Answers with what it was sent, but for a few paths. */
async function pod(name) {
  const state = { health: 200, seen: [] };
  const answer = async (req, res) => {
    const body = await buffer(req).catch(() => '');
    state.seen.push({ url: req.url, headers: req.headers, body: body.length < 100 ? String(body) : body.length });
    if (req.url === '/healthz') return res.writeHead(state.health).end('fine');
    if (req.url === '/silent') return;
    if (req.url === '/reset') return req.socket.destroy();
    if (req.url === '/own-502') return res.writeHead(502).end('mine');
    if (req.url === '/login') return res.writeHead(302, { location: req.headers['x-to'] }).end();
    if (req.url === '/drip') {
      const timer = setInterval(() => res.write('.'), 100);
      return res.on('close', () => clearInterval(timer));
    }
    res.setHeader('x-pod', name).end(JSON.stringify({ pod: name, ...state.seen.at(-1) }));
  };
  const server = createServer((req, res) => void answer(req, res));
  server.keepAliveTimeout = 0;
  server.on('upgrade', (_req, socket) => {
    const headers = 'connection: upgrade\r\nupgrade: websocket\r\nsec-websocket-accept: s3pPLMBiTxaQ9kYGzzhZRbK+xOo=';
    socket.write(`HTTP/1.1 101 Switching Protocols\r\n${headers}\r\n\r\n`);
    socket.on('error', () => {}).pipe(socket);
  });
  return Object.assign(state, await listen(server, name));
}

const to = (id, more) => ({ type: 'forward', targets: [{ backend: id, weight: 1 }], ...more });
const under = (value) => ({ path: { type: 'segments', value } });
const echo = async (path, options) => JSON.parse((await send(URL + path, options)).body);

describe.runIf(process.env.DRYDOCK_PROXY_PATH)('an application load balancer', () => {
  let proxy, a, b, authority, certificates;
  let generation = 0;

  function balancer(
    rules,
    { backends = [backend('a'), backend('b')], flavor = 'classic', served = certificates } = {},
  ) {
    const marker = { match: under('/generation'), action: { type: 'respond', status: 200, body: `${++generation}` } };
    const all = [marker, ...rules, NOT_FOUND];
    const listeners = [
      { port: HTTP, protocol: 'HTTP', certificates: [], rules: all },
      { port: HTTPS, protocol: 'HTTPS', certificates: served, rules: all },
    ];
    return { type: 'application', owner: OWNER, className: 'test', flavor, listeners, backends };
  }

  async function settled() {
    await until(
      async () => (await send(`${URL}/generation`)).body === `${generation}` || proxy.log(),
      (it) => it === true,
      30_000,
    );
  }
  const healths = (id) => proxy.report().endpoints[id].map(({ health }) => health);
  async function serve(rules, options) {
    const next = balancer(rules, options);
    proxy.describe(next);
    await until(() => next.backends.every(({ id }) => !healths(id).includes('unknown')));
    await settled();
  }
  const usual = () => proxy.set(ENDPOINT_SLICES, [...slices('a', a), ...slices('b', b)]);

  beforeAll(async () => {
    [a, b, authority] = await Promise.all([pod('a-1'), pod('b-1'), createAuthority('test')]);
    const pairs = await Promise.all(['one.test', 'two.test'].map((host) => issueServer(authority, host)));
    certificates = pairs.map(({ certificate, key }) => ({ chain: certificate, key }));
    proxy = await startProxy(balancer([]), { [HTTP]: HTTP, 80: 18_080, 443: 18_443 });
    usual();
    await settled();
  });
  afterAll(async () => {
    await proxy.stop();
    for (const server of servers) server.close();
  });

  test('the first rule that matches wins', async () => {
    const header = { name: "x-it's#", type: 'exact', value: 'a, b' };
    await serve([
      { match: { host: '*.wild.test' }, action: to('b') },
      { match: { host: 'exact.test', path: { type: 'exact', value: '/one' } }, action: to('b') },
      { match: { path: { type: 'regex', value: '/v[0-9]+|/w' } }, action: to('b') },
      { match: { headers: [header], method: 'PUT' }, action: to('b') },
      { match: { query: [{ name: 'q', type: 'exact', value: 'x y' }] }, action: to('b') },
      { match: under('/a'), action: to('a') },
    ]);
    const who = async (path, options) => (await send(URL + path, options)).headers['x-pod'];
    const at = (host) => ({ headers: { host } });
    expect(await Promise.all(['/a', '/a/', '/a/b?c', '/ab'].map((path) => who(path)))).toEqual([
      'a-1',
      'a-1',
      'a-1',
      undefined,
    ]);
    expect([await who('/a', at('x.y.WILD.test:80')), await who('/a', at('wild.test'))]).toEqual(['b-1', 'a-1']);
    expect([await who('/one', at('exact.test')), await who('/one/', at('exact.test'))]).toEqual(['b-1', undefined]);
    expect([await who('/v12'), await who('/v12/x'), await who('/x/w')]).toEqual(['b-1', undefined, undefined]);
    const headers = { "X-It's#": 'a, b' };
    expect([await who('/a', { method: 'PUT', headers }), await who('/a', { headers })]).toEqual(['b-1', 'a-1']);
    expect([await who('/a?q=x+y'), await who('/a?z=1&q=x%20y'), await who('/a?q=x')]).toEqual(['b-1', 'b-1', 'a-1']);
    expect(await send(`${URL}/else`)).toMatchObject({ status: 404, body: 'not "found" \n' });
  });

  test("requests and probes have Google's headers, and a browser's local name is taken off", async () => {
    await serve([
      { match: { host: 'own.localhost' }, action: to('b') },
      { match: {}, action: to('a') },
    ]);
    const reply = await send(URL, { headers: { 'x-forwarded-for': '1.2.3.4', 'x-forwarded-proto': 'https' } });
    expect(reply.headers.via).toBe('1.1 google');
    expect(JSON.parse(reply.body).headers).toMatchObject({
      host: `127.0.0.1:${HTTP}`,
      'x-forwarded-for': '1.2.3.4,127.0.0.1,127.0.0.1',
      'x-forwarded-proto': 'http',
      via: '1.1 google',
    });
    expect((await echo('/')).headers['x-forwarded-for']).toBe('127.0.0.1,127.0.0.1');
    const host = `shop.test.localhost:${HTTP}`;
    expect((await echo('/', { headers: { host, origin: `http://${host}` } })).headers).toMatchObject({
      host: 'shop.test',
      origin: 'http://shop.test',
    });
    expect((await echo('/', { headers: { host, origin: 'http://x.localhost' } })).headers.origin).toBe(
      'http://x.localhost',
    );
    expect((await echo('/', { headers: { host: `own.localhost:${HTTP}` } })).pod).toBe('b-1');
    expect(a.seen.find(({ url }) => url === '/healthz').headers).toEqual({
      host: '127.0.0.1',
      'user-agent': 'GoogleHC/1.0',
      connection: 'close',
    });
  });

  test('a redirect keeps a browser on this machine', async () => {
    await serve([
      { match: under('/secure'), action: { type: 'redirect', status: 301, scheme: 'https' } },
      { match: {}, action: to('a') },
    ]);
    const sentTo = async (path, host, target = '') =>
      (await send(URL + path, { headers: { host, 'x-to': target } })).headers.location;
    const local = `shop.test.localhost:${HTTP}`;
    expect(await sentTo('/secure', local)).toBe('https://shop.test.localhost:18443/secure');
    expect(await sentTo('/secure', `127.0.0.1:${HTTP}`)).toBe('https://127.0.0.1:18443/secure');
    expect(await sentTo('/login', local, 'https://shop.test/a/b/?c=/d')).toBe(
      'https://shop.test.localhost:18443/a/b/?c=/d',
    );
    expect(await sentTo('/login', local, 'http://shop.test')).toBe('http://shop.test.localhost:18080/');
    expect(await sentTo('/login', local, 'https://other.test/')).toBe('https://other.test/');
    expect(await sentTo('/login', 'shop.test', 'https://shop.test/')).toBe('https://shop.test/');
  });

  test('filters change headers and paths, redirect, mirror and split', async () => {
    const prefix = (from, value) => ({ type: 'prefix', from, value });
    const changes = {
      set: [{ name: 'x-set', value: 'new' }],
      add: [{ name: 'x-add', value: 'two' }],
      remove: ['x-pod'],
    };
    const split = [{ backend: 'a', weight: 3 }, { backend: 'b', weight: 1 }, { weight: 1 }];
    await serve([
      { match: under('/headers'), action: to('a'), requestHeaders: changes, responseHeaders: changes },
      { match: under('/strip'), action: to('a', { rewrite: { host: 'inner.test', path: prefix('/strip', '') } }) },
      { match: under('/old'), action: to('a', { rewrite: { path: prefix('/old', '/new') } }) },
      { match: under('/secure'), action: { type: 'redirect', status: 308, scheme: 'https' } },
      {
        match: under('/moved'),
        action: { type: 'redirect', status: 302, host: 'b.test', path: prefix('/moved', '/to') },
      },
      { match: under('/mirror'), action: to('a', { mirror: 'b' }) },
      { match: under('/split'), action: { type: 'forward', targets: split } },
    ]);
    const reply = await send(`${URL}/headers`, { headers: { 'x-set': 'old', 'x-add': 'one', 'x-pod': 'x' } });
    expect(reply.headers).toMatchObject({ 'x-set': 'new', 'x-add': 'two' });
    expect(JSON.parse(reply.body).headers).toMatchObject({ 'x-set': 'new', 'x-add': 'one, two' });
    expect([reply.headers['x-pod'], JSON.parse(reply.body).headers['x-pod']]).toEqual([undefined, undefined]);

    const urls = await Promise.all(['/strip', '/strip/x?y=1', '/old', '/old/'].map(async (it) => (await echo(it)).url));
    expect(urls).toEqual(['/', '/x?y=1', '/new', '/new/']);
    expect((await echo('/strip')).headers.host).toBe('inner.test');

    const moved = async (path, host) => (await send(URL + path, { headers: { host } })).headers.location;
    expect((await send(`${URL}/secure`)).status).toBe(308);
    expect(await moved('/secure?x=1', 'a.test')).toBe('https://a.test/secure?x=1');
    expect(await moved('/moved/x', 'a.test')).toBe(`http://b.test:${HTTP}/to/x`);

    expect((await echo('/mirror?m', { method: 'POST', body: 'copy' })).body).toBe('copy');
    const copy = await until(() => b.seen.find(({ url }) => url === '/mirror?m'));
    expect([copy.body, Object.keys(copy.headers).filter((name) => name.includes('drydock'))]).toEqual(['copy', []]);

    const counts = { 'a-1': 0, 'b-1': 0, 500: 0 };
    for (let count = 0; count < 300; count++) {
      const { headers, status } = await send(`${URL}/split`);
      counts[headers['x-pod'] ?? status]++;
    }
    expect(Math.min(counts['b-1'], counts[500])).toBeGreaterThan(20);
    expect(counts['a-1']).toBeGreaterThan(130);
  });

  test("users' text stays text, and what cannot be used is left out alone", async () => {
    const odd = `%[src] $AGENT "\${NAME}" 'q' \\x41 # } if TRUE`;
    const rules = [
      { match: { path: { type: 'regex', value: '/(unclosed' } }, action: to('b'), route: 'default/regex' },
      { match: under('/break'), action: to('b'), requestHeaders: { set: [{ name: 'x', value: 'a\r\nb: c' }] } },
      { match: under('/name'), action: to('b'), requestHeaders: { remove: ['a b'] } },
      {
        match: { headers: [{ name: 'x-in', type: 'exact', value: odd }] },
        action: { type: 'respond', status: 200, body: odd },
      },
      { match: under("/-f$'%22"), action: to('b', { rewrite: { path: { type: 'full', value: '/%[src] é' } } }) },
      { match: {}, action: to('a'), requestHeaders: { set: [{ name: 'x-out', value: odd }] } },
    ];
    await serve(rules, { served: [{ chain: 'none', key: 'none' }, ...certificates] });
    expect((await echo('/')).headers['x-out']).toBe(odd);
    expect((await send(URL, { headers: { 'x-in': odd } })).body).toBe(odd);
    expect((await echo("/-f$'%22")).url).toBe('/%[src]%20%C3%A9');
    expect([(await echo('/break')).pod, (await echo('/name')).pod]).toEqual(['a-1', 'a-1']);
    const { error } = proxy.report();
    for (const part of [
      /default\/regex is left out: the proxy says .*regex/,
      /control character/,
      /"a b" is not a valid name/,
      /Certificate 1 of port \d+ is left out/,
    ])
      expect(error).toMatch(part);
  });

  test('a certificate is chosen by name, and with none no handshake succeeds', async () => {
    await serve([{ match: {}, action: to('a') }]);
    const secure = (servername) =>
      send(`https://127.0.0.1:${HTTPS}`, { client: https.request, servername, ca: authority.certificate });
    for (const name of ['one.test', 'two.test'])
      expect(JSON.parse((await secure(name)).body).headers['x-forwarded-proto']).toBe('https');
    await expect(secure('three.test')).rejects.toThrow('DNS:one.test');
    expect(proxy.report().error).toBeUndefined();
    await serve([], { served: [] });
    await expect(secure('one.test')).rejects.toThrow(/ECONNRESET|disconnected|EPIPE/);
  });

  test('only the holder of the token gets the configuration or the control port', async () => {
    expect((await send(proxy.configurationUrl, { method: 'POST', body: 'decaf0\n\n\n' })).status).toBe(403);
    const elsewhere = { method: 'POST', body: `${TOKEN}\n\n\n`, localAddress: '127.0.0.2' };
    expect((await send(proxy.configurationUrl, elsewhere)).status).toBe(403);
    expect((await send('http://127.0.0.1:65535', { headers: { 'x-drydock-task': 'command' } })).status).toBe(403);
  });

  test('each failed health check has its reason', async () => {
    const closed = await listen(createTcpServer(), 'closed');
    closed.server.close();
    const health = async (req, res) => {
      const status = (await text(req)).includes('up') ? 1 : 2;
      res.addTrailers({ 'grpc-status': '0' });
      res.end(Buffer.from([0, 0, 0, 0, 2, 8, status]));
    };
    const grpc = await listen(http2.createServer((req, res) => void health(req, res)));
    const checks = {
      status: [{ path: '/own-502' }, { type: 'status', status: 502 }],
      refused: [{ port: closed.port }, { type: 'refused' }],
      silent: [{ path: '/silent', timeoutSec: 1 }, { type: 'timeout' }],
      reset: [{ path: '/reset' }, { type: 'other', message: expect.stringContaining('closed') }],
      text: [{ response: 'splendid' }, { type: 'response' }],
      'text-ok': [{ response: 'fine' }],
      tls: [{ protocol: 'HTTPS' }, { type: 'other', message: expect.stringContaining('TLS') }],
      tcp: [{ protocol: 'TCP', port: closed.port }, { type: 'refused' }],
      'tcp-ok': [{ protocol: 'TCP' }],
      grpc: [
        { protocol: 'GRPC', port: grpc.port },
        { type: 'other', message: expect.stringContaining('SERVING') },
      ],
      'grpc-ok': [{ protocol: 'GRPC', port: grpc.port, grpcService: 'up' }],
    };
    const backends = Object.entries(checks).map(([id, [check]]) =>
      backend(id, { target: backend('a').target, healthCheck: { ...HEALTH_CHECK, ...check } }),
    );
    await serve([], { backends });
    for (const [id, [, failure]] of Object.entries(checks)) {
      const [{ health, failure: found }] = proxy.report().endpoints[id];
      expect.soft([id, health, found]).toEqual([id, failure ? 'unhealthy' : 'healthy', failure]);
    }
  });

  async function webSocket() {
    const headers = { connection: 'upgrade', upgrade: 'websocket', 'sec-websocket-key': 'dGhlIHNhbXBsZSBub25jZQ==' };
    const [, socket] = await once(request(URL, { agent: false, headers }).end(), 'upgrade');
    const timer = setInterval(() => socket.write('ping'), 100);
    socket.on('error', () => {}).on('close', () => clearInterval(timer));
    expect(String(await once(socket, 'data'))).toContain('ping');
    return socket.resume();
  }

  test.for([
    ['classic', [502, '<h1>Error: Server Error</h1>'], [502, 'try again in 30 seconds'], [502, '502 Server Error']],
    ['envoy', [503, 'no healthy upstream'], [504, 'upstream request timeout'], [503, 'connection termination']],
  ])("a %s load balancer fails in Google's words", async ([flavor, empty, silent, reset]) => {
    const backends = [backend('none'), backend(flavor, { target: backend('a').target, timeoutSec: 2 })];
    await serve(
      [
        { match: under('/none'), action: to('none') },
        { match: {}, action: to(flavor) },
      ],
      { flavor, backends },
    );
    const socket = await webSocket();
    const cut = send(`${URL}/drip`).catch(String);
    const expected = { '/none': empty, '/silent': silent, '/reset': reset, '/own-502': [502, 'mine'] };
    for (const [path, [status, words]] of Object.entries(expected))
      expect(await send(URL + path)).toMatchObject({ status, body: expect.stringContaining(words) });
    expect(await cut).toContain('aborted');
    const losses = { timeouts: flavor === 'classic' ? 3 : 2, resets: 1 };
    await expect.poll(() => proxy.report().losses[flavor], { timeout: 30_000 }).toEqual(losses);
    expect(socket.destroyed).toBe(flavor === 'classic');
    socket.destroy();
  });

  test('gRPC and large uploads pass', async () => {
    const grpc = http2.createServer((req, res) => {
      res.addTrailers({ 'grpc-status': '7' });
      req.pipe(res);
    });
    proxy.set(ENDPOINT_SLICES, [...slices('a', a), ...slices('grpc', await listen(grpc, 'grpc-1'))]);
    const backends = [
      backend('a'),
      backend('grpc', { protocol: 'H2C', healthCheck: { ...HEALTH_CHECK, protocol: 'TCP' } }),
    ];
    await serve(
      [
        { match: under('/grpc'), action: to('grpc') },
        { match: {}, action: to('a') },
      ],
      { backends },
    );
    expect((await echo('/', { method: 'POST', body: Buffer.alloc(64 * 2 ** 20) })).body).toBe(64 * 2 ** 20);

    const session = http2.connect(`https://127.0.0.1:${HTTPS}`, { servername: 'one.test', ca: authority.certificate });
    const call = session.request({ ':method': 'POST', ':path': '/grpc/Call', te: 'trailers' });
    call.write('first');
    expect(String(await once(call, 'data'))).toBe('first');
    const [trailers] = await once(call.end().resume(), 'trailers');
    expect(trailers['grpc-status']).toBe('7');
    session.close();
  });

  test('a cookie keeps a client with its pod', async () => {
    proxy.set(ENDPOINT_SLICES, slices('a', a, b));
    const backends = [backend('a', { affinity: { type: 'cookie', name: 'GCLB', ttlSec: 60 } })];
    await serve([{ match: {}, action: to('a') }], { backends });
    await until(async () => (await echo('/')).pod !== (await echo('/')).pod);
    const { headers } = await send(URL);
    expect(headers['set-cookie']).toEqual([expect.stringMatching(/^GCLB=\w+; path=\/; HttpOnly; Max-Age=60$/)]);
    const again = { headers: { cookie: headers['set-cookie'][0].split(';')[0] } };
    expect([(await echo('/', again)).pod, (await echo('/', again)).pod]).toEqual([headers['x-pod'], headers['x-pod']]);
  });

  test('pods come and go, and the agent restarts, without the loss of a request', async () => {
    usual();
    await serve([{ match: {}, action: to('a') }]);
    const agent = new Agent({ keepAlive: true });
    const outcomes = new Set();
    const over = new AbortController();
    const clients = [agent, agent, agent, false].map(async (each) => {
      while (!over.signal.aborted) {
        outcomes.add(await send(URL, { agent: each }).then(({ status }) => status, String));
        await sleep(5);
      }
    });
    for (const [old, next] of [
      [a, b],
      [b, a],
    ]) {
      proxy.set(ENDPOINT_SLICES, slices('a', old, next));
      await until(() => healths('a').join() === 'healthy,healthy');
      proxy.set(ENDPOINT_SLICES, slices('a', { ...old, conditions: { terminating: true } }, next));
      await until(async () => (await echo('/')).pod === next.name && (await echo('/')).pod === next.name);
      await until(() => healths('a').sort().join() === 'draining,healthy');
    }
    proxy.stopAgent();
    await sleep(300);
    await proxy.startAgent();
    await serve([{ match: {}, action: to('a') }]);
    over.abort();
    await Promise.all(clients);
    expect([...outcomes]).toEqual([200]);
  });

  test('once a change has answered, no new connection gets what came before it', async () => {
    const seen = [];
    for (let change = 0; change < 3; change++) {
      proxy.describe(balancer([]));
      do seen.push(Number((await send(`${URL}/generation`)).body));
      while (seen.filter((each) => each === generation).length < 50);
    }
    expect(seen).toEqual(seen.toSorted((x, y) => x - y));
  });

  test('the earlier configuration serves on when the new one cannot start', async () => {
    await serve([]);
    const taken = createTcpServer().listen(0);
    await once(taken, 'listening');
    const next = balancer([]);
    next.listeners.push({ ...next.listeners[0], port: taken.address().port });
    proxy.describe(next);
    await until(() => proxy.report().error);
    expect((await send(`${URL}/generation`)).body).toBe(`${generation - 1}`);
    taken.close();
    await serve([]);
  });

  test('a request to a pod that has left ends when the time for draining is up', async () => {
    usual();
    await serve([{ match: {}, action: to('a') }], {
      backends: [backend('a', { drainingTimeoutSec: 20, timeoutSec: 600 })],
    });
    const [reply] = await once(request(`${URL}/drip`, { agent: false }).end(), 'response');
    const body = text(reply).catch(String);
    proxy.set(ENDPOINT_SLICES, slices('a', { ...a, conditions: { terminating: true } }));
    await until(async () => (await send(URL)).status === 502);
    expect(reply.destroyed).toBe(false);
    proxy.clock.advance(20_000);
    expect(await body).toContain('aborted');
  });

  test('a readiness gate opens when the pod takes traffic, or after ten minutes, or if nothing checks it', async () => {
    const gated = (name, app) => ({
      metadata: { name, namespace: 'default', labels: { app }, creationTimestamp: new Date(proxy.clock.now()) },
      spec: { readinessGates: [{ conditionType: READINESS_GATE }] },
    });
    const reasons = () =>
      proxy.objects(PODS).map(({ status }) => status.conditions[0].reason.replace('LoadBalancerNeg', ''));
    a.health = 301;
    usual();
    await serve([]);
    await until(() => healths('a').join() === 'unhealthy');
    await settled();
    proxy.set(SERVICES, [{ metadata: { name: 'a', namespace: 'default' }, spec: { selector: { app: 'a' } } }]);
    await sleep(200);
    proxy.set(PODS, [gated('a-1', 'a'), gated('a-2', 'a'), gated('other', 'c')]);
    await until(reasons, (all) => all.join() === 'NotReady,NotReady,WithoutHealthCheck');
    a.health = 200;
    await until(reasons, (all) => all.join() === 'Ready,NotReady,WithoutHealthCheck');
    proxy.clock.advance(600_000);
    await until(reasons, (all) => all.join() === 'Ready,Timeout,WithoutHealthCheck');
    expect(proxy.objects(PODS).map(({ status }) => status.conditions[0].status)).toEqual(['True', 'True', 'True']);
  });
});

describe.runIf(process.env.DRYDOCK_PROXY_PATH)('a network load balancer', () => {
  /** It answers only once the client has finished sending. */
  const named = (name) =>
    listen(
      createTcpServer({ allowHalfOpen: true }, (socket) =>
        socket
          .on('end', () => socket.end(name))
          .on('error', () => {})
          .resume(),
      ),
      name,
    );
  const call = () => text(connect(65_535, '127.0.0.1').end('hello'));
  const calls = async () => [...new Set([await call(), await call(), await call(), await call()])].sort().join();

  test("takes the ready pods in turn, passes over a dead one, and has room for the proxy's own port", async ({
    onTestFinished,
  }) => {
    const ports = [{ protocol: 'TCP', port: 65_535, target: backend('a').target }];
    const balancer = { type: 'network', owner: OWNER, className: '', ports, clientIpAffinity: false };
    const proxy = await startProxy(balancer);
    const [one, two, unready, dead] = await Promise.all(['one', 'two', 'unready', 'dead'].map(named));
    onTestFinished(() => (servers.forEach((server) => server.close()), proxy.stop()));
    dead.server.close();
    proxy.set(ENDPOINT_SLICES, slices('a', one, two, dead, { ...unready, conditions: { ready: false } }));
    await until(
      () => proxy.report().place && proxy.report().endpoints[65_535].every(({ health }) => health !== 'unknown'),
    );
    await expect.poll(calls, { timeout: 60_000 }).toBe('one,two');

    proxy.describe({ ...balancer, clientIpAffinity: true });
    proxy.set(ENDPOINT_SLICES, slices('a', one, two));
    await expect.poll(calls, { timeout: 60_000 }).toMatch(/^(one|two)$/);
  });
});
