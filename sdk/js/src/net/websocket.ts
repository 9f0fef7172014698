import type { Address, Transport } from './transport.js';

/** What is used of a WebSocket. The browser's, Node's and that of the `ws` package all fit. */
export interface WebSocketLike {
  binaryType: string;
  readonly bufferedAmount: number;
  send(bytes: Uint8Array<ArrayBuffer>): void;
  close(): void;
  addEventListener(type: 'open' | 'message' | 'close' | 'error', call: (e: object) => void): void;
}

export interface WebSocketOptions {
  /** Uses wss. The default is whether the page came by https. */
  secure?: boolean;
  /** For servers that are reached at another URL than their address, as behind a proxy. */
  url?: (address: Address) => string;
  /** The default is the global one. */
  WebSocket?: new (url: string, protocol: string) => WebSocketLike;
}

function urlOf({ host, port }: Address, secure: boolean): string {
  return `${secure ? 'wss' : 'ws'}://${host.includes(':') ? `[${host}]` : host}:${port}/`;
}

export function webSocket(options: WebSocketOptions = {}): Transport {
  const secure = options.secure ?? globalThis.location?.protocol === 'https:';
  return (address, events) => {
    const Constructor = options.WebSocket ?? globalThis.WebSocket;
    if (!Constructor) throw new Error('there is no global WebSocket: pass one in, or use tcp()');
    const url = options.url?.(address) ?? urlOf(address, secure);
    const socket: WebSocketLike = new Constructor(url, 'worldring');
    socket.binaryType = 'arraybuffer';
    socket.addEventListener('open', () => events.opened());
    socket.addEventListener('error', () => events.closed(`the WebSocket to ${url} failed`));
    socket.addEventListener('close', () => events.closed('the WebSocket closed'));
    socket.addEventListener('message', (event) => {
      const { data } = event as { data: ArrayBuffer | string };
      if (typeof data === 'string') events.closed('the WebSocket carried text');
      else events.received(new Uint8Array(data));
    });
    return {
      get unsentBytes() {
        return socket.bufferedAmount;
      },
      send: (bytes) => socket.send(bytes as Uint8Array<ArrayBuffer>),
      close: () => socket.close(),
    };
  };
}
