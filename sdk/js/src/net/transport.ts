export interface Address {
  /** A name, or an address without brackets. */
  host: string;
  port: number;
}

/** None of these may be called before the transport has returned its socket. */
export interface SocketEvents {
  opened(): void;
  received(chunk: Uint8Array): void;
  /** Also when connecting fails. Calls after the first are ignored. */
  closed(detail: string): void;
}

export interface Socket {
  readonly unsentBytes: number;
  send(bytes: Uint8Array): void;
  close(): void;
}

/** Opens a byte stream. It is called again for each resume and handoff. */
export type Transport = (address: Address, events: SocketEvents) => Socket;
