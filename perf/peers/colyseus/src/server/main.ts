import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { Server } from '@colyseus/core';
import { Encoder } from '@colyseus/schema';
import { WebSocketTransport } from '@colyseus/ws-transport';
import { SIDE, type Steer, type Workload } from '../world.js';
import { FieldRoom } from './field-room.js';
import { MapRoom } from './map-room.js';
import { readStats } from './stats.js';

const TOWN_PLAYERS = 30;

const [workload, steer] = process.argv.slice(2) as [Workload, Steer];

process.on('disconnect', () => process.exit());
process.on('message', () => process.send?.(readStats()));

// One big room outgrows the default buffer, and growing it means encoding again.
if (workload !== 'towns') Encoder.BUFFER_SIZE = 1024 * 1024;

const http = createServer();
const server = new Server({
  transport: new WebSocketTransport({ server: http }),
  greet: false,
  gracefullyShutdown: false,
});
server.define(workload, workload === 'field' ? FieldRoom : MapRoom, {
  side: SIDE[workload],
  steer,
  capacity: workload === 'towns' ? TOWN_PLAYERS : Infinity,
});
await server.listen(0, '127.0.0.1');
process.send?.((http.address() as AddressInfo).port);
