import { Emitter } from '../emitter.js';
import { MAX_TABLE_ENTRIES } from '../limits.js';
import { expect } from '../wire/bytes.js';
import type { BandKind } from '../wire/codes.js';
import type { Character, Message, Messages, Place } from '../wire/messages.js';
import type { Position } from './motion.js';

export type Item = Messages['ITEM'];
export type Portal = Messages['PORTAL'];
export type Door = Messages['DOOR'];
export type Menu = Messages['MENU'] & { choices: string[] };
export type Trade = Messages['TRADE'] & { items: Messages['TRADE_ITEM'][] };
export type Band = Messages['BAND'] & { members: Map<bigint, Messages['MEMBER']> };

/** These span several messages, and are announced when whole. Undefined is none. */
export interface StateEvents {
  menu: Menu | undefined;
  /** Also an invitation, or an ending. */
  trade: Trade | undefined;
  party: Band | undefined;
  guild: Band | undefined;
}

type Tiles = Pick<Door, 'left' | 'top' | 'right' | 'bottom'>;

function covers({ left, top, right, bottom }: Tiles, x: number, y: number): boolean {
  return x >= left && x < right && y >= top && y < bottom;
}

function put<K, V>(table: Map<K, V>, key: K, value: V): void {
  expect(table.set(key, value).size <= MAX_TABLE_ENTRIES, 'a table has too many entries');
}

/** What the server has said about the character and its map. */
export class State extends Emitter<StateEvents> {
  character: Character | undefined;
  place: Place | undefined;
  portals: Portal[] = [];
  readonly doors = new Map<string, Door>();
  region = '';
  light: Messages['LIGHT'] | undefined;
  progress: Messages['PROGRESS'] | undefined;
  readonly items = new Map<bigint, Item>();
  readonly gold = new Map<string, number>();
  /** Defined while the bank is open. */
  bankSlots: number | undefined;
  menu: Menu | undefined;
  /** Defined while a trade is open. */
  trade: Trade | undefined;
  party: Band | undefined;
  guild: Band | undefined;

  #nextMenu: Menu | undefined;
  #nextTrade: Trade | undefined;
  #nextBands: Partial<Record<BandKind, Band>> = {};

  itemsIn(container: string): Item[] {
    return [...this.items.values()].filter((item) => item.container === container);
  }

  /** The nearest portal that can be used from a position. */
  portalAt({ x, y, z }: Position): Portal | undefined {
    const distance = ({ at }: Portal) => Math.hypot(at.x - x, at.y - y, at.z - z);
    return this.portals
      .filter((portal) => covers(portal, x >> 10, y >> 10) && distance(portal) <= portal.radius)
      .sort((a, b) => distance(a) - distance(b))[0];
  }

  /** Whether a tile is off the map or under a shut door. The protocol does not carry walls. */
  blocks(tileX: number, tileY: number): boolean {
    if (!this.place || !covers(this.place, tileX, tileY)) return true;
    for (const door of this.doors.values()) {
      if (!door.open && covers(door, tileX, tileY)) return true;
    }
    return false;
  }

  closeMenu(): void {
    if (this.menu) this.emit('menu', (this.menu = undefined));
  }

  apply(message: Message): void {
    switch (message.op) {
      case 'SELECTED': return message.result === 'ok' ? this.#select(message) : undefined;
      case 'TRANSITION': return message.result === 'ok' ? this.#enter(message) : undefined;
      case 'PORTAL':
        return expect(this.portals.push(message) <= MAX_TABLE_ENTRIES, 'too many portals');
      case 'DOOR': return put(this.doors, message.name, message);
      case 'REGION': return void (this.region = message.name);
      case 'LIGHT': return void (this.light = message);
      case 'PROGRESS': return void (this.progress = message);
      case 'ITEM': return put(this.items, message.item, message);
      case 'ITEM_GONE': return void this.items.delete(message.item);
      case 'GOLD': return put(this.gold, message.container, message.gold);
      case 'BANK': return void (this.bankSlots = message.open ? message.slots : undefined);
      case 'MENU': return this.#gatherMenu({ ...message, choices: [] });
      case 'CHOICE':
        this.#nextMenu?.choices.push(message.text);
        return this.#gatherMenu(this.#nextMenu);
      case 'TRADE': return this.#gatherTrade({ ...message, items: [] });
      case 'TRADE_ITEM':
        this.#nextTrade?.items.push(message);
        return this.#gatherTrade(this.#nextTrade);
      case 'BAND': return this.#gatherBand({ ...message, members: new Map() });
      case 'MEMBER': return this.#member(message);
    }
  }

  #select(character: Character): void {
    this.character = character;
    this.items.clear();
    this.gold.clear();
    this.#nextBands = {};
    for (const kind of ['party', 'guild'] as const) {
      if (this[kind]) this.emit(kind, (this[kind] = undefined));
    }
  }

  #enter(place: Place): void {
    this.place = place;
    this.portals = [];
    this.doors.clear();
    this.region = '';
    this.bankSlots = this.#nextMenu = this.#nextTrade = undefined;
    this.closeMenu();
    if (this.trade) this.emit('trade', (this.trade = undefined));
  }

  #gatherMenu(menu: Menu | undefined): void {
    expect(menu !== undefined, 'a CHOICE follows no MENU');
    this.#nextMenu = menu.choices.length < menu.choiceCount ? menu : undefined;
    if (!this.#nextMenu) this.emit('menu', (this.menu = menu));
  }

  #gatherTrade(trade: Trade | undefined): void {
    expect(trade !== undefined, 'a TRADE_ITEM follows no TRADE');
    this.#nextTrade = trade.items.length < trade.itemCount ? trade : undefined;
    if (this.#nextTrade) return;
    if (trade.state !== 'invited') this.trade = trade.state === 'open' ? trade : undefined;
    this.emit('trade', trade);
  }

  #gatherBand(band: Band): void {
    const whole = band.members.size >= band.memberCount;
    this.#nextBands[band.kind] = whole ? undefined : band;
    if (whole) this.emit(band.kind, (this[band.kind] = band.band === 0n ? undefined : band));
  }

  #member(member: Messages['MEMBER']): void {
    const next = this.#nextBands[member.kind];
    const band = next ?? this[member.kind];
    if (!band) return;
    if (member.rank === 'none') band.members.delete(member.character);
    else put(band.members, member.character, member);
    if (!next) band.memberCount = band.members.size;
    this.#gatherBand(band);
  }
}
