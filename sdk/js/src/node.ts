import * as net from 'node:net';
import * as nodeTls from 'node:tls';
import type { Socket, SocketEvents, Transport } from './net/transport.js';

export * from './index.js';

function adopt(socket: net.Socket, openEvent: string, events: SocketEvents): Socket {
  socket.setNoDelay(true);
  socket.on(openEvent, () => events.opened());
  socket.on('data', (chunk) => events.received(chunk));
  socket.on('error', (error) => events.closed(error.message || 'the connection failed'));
  socket.on('close', () => events.closed('the connection closed'));
  return {
    get unsentBytes() {
      return socket.writableLength;
    },
    send: (bytes) => void socket.write(bytes),
    close: () => void socket.destroy(),
  };
}

export function tcp(): Transport {
  return ({ host, port }, events) => adopt(net.connect(port, host), 'connect', events);
}

export function tls(options: nodeTls.ConnectionOptions = {}): Transport {
  return ({ host, port }, events) => {
    const servername = net.isIP(host) ? undefined : host;
    return adopt(nodeTls.connect({ servername, ...options, host, port }), 'secureConnect', events);
  };
}
