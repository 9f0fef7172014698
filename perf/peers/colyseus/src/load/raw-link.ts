import { once } from 'node:events';
import { Protocol } from '@colyseus/sdk';
import WebSocket from 'ws';
import type { Point, Workload } from '../world.js';
import type { Link } from './bot.js';
import type { Swarm } from './swarm.js';

// What the SDK's room.send() writes: the code, then the type and the payload in MessagePack.
const FIXSTR_4 = 0xa4;
const FIXARRAY_2 = 0x92;
const UINT8 = 0xcc;
const UINT16 = 0xcd;
const MOVE = [Protocol.ROOM_DATA, FIXSTR_4, ...Buffer.from('move'), FIXARRAY_2];
const TURN = [Protocol.ROOM_DATA, FIXSTR_4, ...Buffer.from('turn')];

interface Seat {
  processId: string;
  roomId: string;
  sessionId: string;
}

async function reserveSeat(host: string, workload: Workload, at: Point): Promise<Seat> {
  const response = await fetch(`http://${host}/matchmake/joinOrCreate/${workload}`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify(at),
  });
  if (!response.ok) throw new Error(`no seat: ${await response.text()}`);
  return (await response.json()) as Seat;
}

function frameBytes(payload: number): number {
  return payload + (payload < 126 ? 2 : payload < 0x10000 ? 4 : 10);
}

/** Joins as a client that reads everything and decodes nothing. */
export async function joinRaw(swarm: Swarm, at: Point): Promise<Link> {
  const { host, workload, tally } = swarm;
  const { processId, roomId, sessionId } = await reserveSeat(host, workload, at);
  const socket = new WebSocket(`ws://${host}/${processId}/${roomId}?sessionId=${sessionId}`, {
    perMessageDeflate: false,
  });
  await once(socket, 'message');
  socket.send(Buffer.of(Protocol.JOIN_ROOM));
  socket.on('message', (message: Buffer) => swarm.received(frameBytes(message.length)));
  socket.on('error', () => socket.terminate());
  socket.on('close', () => tally.disconnects++);
  return {
    sessionId,
    move: ({ x, y }) => socket.send(Buffer.from([...MOVE, UINT16, x >> 8, x, UINT16, y >> 8, y])),
    turn: (heading) => socket.send(Buffer.from([...TURN, UINT8, heading])),
  };
}
