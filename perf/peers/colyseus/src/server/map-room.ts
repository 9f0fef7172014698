import { Room, type Client } from '@colyseus/core';
import { HEADINGS, TICK_MS, TILE, reckon, type Point, type Steer } from '../world.js';
import { Player, SharedState, type State } from './state.js';
import { counts } from './stats.js';

const LATE_MS = 25;

export type PlayerClient = Client<{ userData: Player }>;

export interface MapOptions {
  side: number;
  steer: Steer;
  capacity: number;
}

function isBelow(value: unknown, limit: number): value is number {
  return typeof value === 'number' && Number.isInteger(value) && value >= 0 && value < limit;
}

/** A map on which everyone sees everyone. */
export class MapRoom extends Room<{ state: State; client: PlayerClient }> {
  protected side = 0;
  private patchedAt = Infinity;

  override onCreate({ side, steer, capacity }: MapOptions): void {
    this.side = side;
    this.maxClients = capacity;
    this.patchRate = TICK_MS;
    this.state = this.createState();
    this.state.epoch = Date.now();
    if (steer === 'always') {
      this.onMessage('move', (client: PlayerClient, to: unknown) => this.move(client, to));
    } else {
      this.onMessage('turn', (client: PlayerClient, to: unknown) => this.turn(client, to));
    }
    counts.rooms++;
  }

  override onJoin(client: PlayerClient, { x, y }: Point): void {
    if (!isBelow(x, this.side) || !isBelow(y, this.side)) throw new Error('not on the map');
    client.userData = new Player({ x, y });
    this.state.players.set(client.sessionId, client.userData);
  }

  override onLeave(client: PlayerClient): void {
    this.state.players.delete(client.sessionId);
  }

  override onBeforePatch(): void {
    const now = performance.now();
    counts.patches++;
    if (now - this.patchedAt > TICK_MS + LATE_MS) counts.latePatches++;
    this.patchedAt = now;
  }

  protected createState(): State {
    return new SharedState();
  }

  protected positionOf(player: Player): Point {
    if (player.heading === undefined || player.tick === undefined) return player;
    return reckon(player, player.heading, (this.currentTick() - player.tick) * TICK_MS, this.side);
  }

  private currentTick(): number {
    return Math.round(this.clock.elapsedTime / TICK_MS);
  }

  private move({ userData: player }: PlayerClient, to: unknown): void {
    if (!player || !Array.isArray(to)) return;
    const [x, y] = to as unknown[];
    if (!isBelow(x, this.side) || !isBelow(y, this.side)) return;
    if (Math.abs(x - player.x) > TILE || Math.abs(y - player.y) > TILE) return;
    player.x = x;
    player.y = y;
    counts.inputs++;
  }

  private turn({ userData: player }: PlayerClient, heading: unknown): void {
    if (!player || !isBelow(heading, HEADINGS)) return;
    const { x, y } = this.positionOf(player);
    player.x = x;
    player.y = y;
    player.heading = heading;
    player.tick = this.currentTick();
    counts.inputs++;
  }
}
