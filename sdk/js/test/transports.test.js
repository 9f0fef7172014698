import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, describe, it } from 'node:test';
import Ws from 'ws';
import { TILE, tls, webSocket } from '../dist/node.js';
import { Server, until } from './server.js';

describe('transports', { concurrency: true, timeout: 60000 }, () => {
  const server = new Server();
  const [cert, key] = ['cert.pem', 'key.pem'].map((name) => join(server.folder, name));
  before(() => {
    execFileSync('openssl', [
      'req', '-x509', '-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes',
      '-subj', '/CN=test', '-addext', 'subjectAltName=IP:127.0.0.1', '-out', cert, '-keyout', key,
    ], { stdio: 'pipe' });
    return server.start([`transport.tls_cert_file=${cert}`, `transport.tls_key_file=${key}`]);
  });
  after(() => server.stop());

  class TrustingWs extends Ws {
    constructor(url, protocol) {
      super(url, protocol, { ca: readFileSync(cert) });
    }
  }

  async function playAndResume(name, transport) {
    let socket;
    const client = await server.join(name, (...args) => (socket = transport(...args)));
    client.goTo(17 * TILE, 15 * TILE);
    await until(() => client.me.motion.x === 17 * TILE);
    const former = client.me;
    socket.close();
    await until(() => client.me && client.me !== former);
    assert.equal(client.me.motion.x, 17 * TILE);
    assert.deepEqual(await client.checkView(), []);
    assert.equal((await client.logout()).reason, 'logged_out');
  }

  it('TLS carries a session', () => playAndResume('Ann', tls({ ca: readFileSync(cert) })));

  it('a WebSocket carries a session, and is the global one where there is one', () =>
    playAndResume('Bo', webSocket(globalThis.WebSocket ? {} : { WebSocket: Ws })));

  it('a secure WebSocket carries a session', () =>
    playAndResume('Cy', webSocket({ secure: true, WebSocket: TrustingWs })));

  it('a certificate that is not trusted fails the connect', async () => {
    for (const transport of [tls(), webSocket({ secure: true, WebSocket: Ws })]) {
      await assert.rejects(server.connect(transport), { reason: 'broken' });
    }
  });
});
