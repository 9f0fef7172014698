import { Emitter } from './emitter.js';
import type { Outcome } from './errors.js';
import type { Action } from './play.js';
import type { BandKind, Channel, Rank } from './wire/codes.js';

/** The requests that an OUTCOME answers. Each rejects only for an argument that cannot be sent. */
export abstract class Actions<Events> extends Emitter<Events> {
  protected abstract act(action: Action): Promise<Outcome>;

  resetMap(map: string): Promise<Outcome> {
    return this.act({ op: 'RESET_MAP', map });
  }

  drop(item: bigint): Promise<Outcome> {
    return this.act({ op: 'DROP', item });
  }

  pickUp(item: bigint): Promise<Outcome> {
    return this.act({ op: 'PICK_UP', item });
  }

  moveItem(item: bigint, container: string): Promise<Outcome> {
    return this.act({ op: 'MOVE_ITEM', item, container });
  }

  split(item: bigint, count: number): Promise<Outcome> {
    return this.act({ op: 'SPLIT', item, count });
  }

  merge(item: bigint, into: bigint): Promise<Outcome> {
    return this.act({ op: 'MERGE', item, into });
  }

  moveGold(gold: number, container: 'bag' | 'bank'): Promise<Outcome> {
    return this.act({ op: 'MOVE_GOLD', gold, container });
  }

  cast(spell: string, target = 0n): Promise<Outcome> {
    return this.act({ op: 'CAST', spell, target });
  }

  revive(): Promise<Outcome> {
    return this.act({ op: 'REVIVE' });
  }

  interact(target: bigint): Promise<Outcome> {
    return this.act({ op: 'INTERACT', target });
  }

  use(item: bigint, target = 0n): Promise<Outcome> {
    return this.act({ op: 'USE', item, target });
  }

  sendGame(kind: string, data: Uint8Array = new Uint8Array()): Promise<Outcome> {
    return this.act({ op: 'GAME', kind, data });
  }

  openTrade(target: bigint): Promise<Outcome> {
    return this.act({ op: 'TRADE_OPEN', target });
  }

  offerTrade(gold: number, items: bigint[]): Promise<Outcome> {
    return this.act({ op: 'TRADE_OFFER', gold, items });
  }

  /** Pass the revision that the player was shown, which may no longer be the latest. */
  acceptTrade(revision: number): Promise<Outcome> {
    return this.act({ op: 'TRADE_ACCEPT', revision });
  }

  cancelTrade(): Promise<Outcome> {
    return this.act({ op: 'TRADE_CANCEL' });
  }

  chat(channel: Exclude<Channel, 'whisper'>, text: string): Promise<Outcome> {
    return this.act({ op: 'CHAT', channel, to: '', text });
  }

  whisper(to: string, text: string): Promise<Outcome> {
    return this.act({ op: 'CHAT', channel: 'whisper', to, text });
  }

  foundBand(kind: BandKind, name = ''): Promise<Outcome> {
    return this.act({ op: 'FOUND', kind, name });
  }

  invite(kind: BandKind, name: string): Promise<Outcome> {
    return this.act({ op: 'INVITE', kind, name });
  }

  acceptInvite(kind: BandKind, band: bigint): Promise<Outcome> {
    return this.act({ op: 'ACCEPT', kind, band });
  }

  declineInvite(kind: BandKind, band: bigint): Promise<Outcome> {
    return this.act({ op: 'DECLINE', kind, band });
  }

  leaveBand(kind: BandKind): Promise<Outcome> {
    return this.act({ op: 'LEAVE', kind });
  }

  kick(kind: BandKind, character: bigint): Promise<Outcome> {
    return this.act({ op: 'KICK', kind, character });
  }

  setRank(kind: BandKind, character: bigint, rank: Rank): Promise<Outcome> {
    return this.act({ op: 'RANK', kind, character, rank });
  }

  disband(kind: BandKind): Promise<Outcome> {
    return this.act({ op: 'DISBAND', kind });
  }
}
