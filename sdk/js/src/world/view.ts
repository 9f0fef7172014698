import { Emitter } from '../emitter.js';
import { MAX_ENTITIES, MAX_ENTITY_FIELDS } from '../limits.js';
import { expect, Reader } from '../wire/bytes.js';
import type { EntityKind } from '../wire/codes.js';
import {
  FRAME_PARTIAL, FRAME_RESET, vitals,
  type Block, type Frame, type FrameRecord, type ViewTruth, type Vitals,
} from '../wire/frames.js';
import { reckon, SECTOR, ticksBetween, type Motion } from './motion.js';

/** One object for as long as the entity is in view. */
export interface Entity {
  readonly id: bigint;
  readonly kind: EntityKind;
  readonly type: string;
  readonly name: string;
  readonly count: number;
  readonly motion: Motion;
  readonly vitals: Vitals | undefined;
  readonly fields: ReadonlyMap<number, Uint8Array>;
}

export interface ViewEvents {
  spawn: Entity;
  despawn: Entity;
  /** The server restated the motion or a field of an entity that was already in view. */
  update: Entity;
}

type Writable<T> = { -readonly [K in keyof T]: T[K] };
type Binding = Extract<FrameRecord, { op: 'SPAWN' | 'ARRIVE' }>;

interface Entry {
  entity: Writable<Entity> & { fields: Map<number, Uint8Array> };
  slot: number | undefined;
  sector: number;
  boundTick: number;
  announced: boolean;
}

const sectorKey = (block: Block) => block.sectorX * 2 ** 15 + block.sectorY;

function motionOf(state: Omit<Motion, 'tick'>, block: Block, tick: number): Motion {
  const { x, y, z, heading, speed } = state;
  return { x: block.sectorX * SECTOR + x, y: block.sectorY * SECTOR + y, z, heading, speed, tick };
}

function setField(entity: Entry['entity'], field: number, value: Uint8Array): void {
  if (value.length > 0) entity.fields.set(field, value);
  else entity.fields.delete(field);
  expect(entity.fields.size <= MAX_ENTITY_FIELDS, 'an entity has too many fields');
  if (field === 0) entity.vitals = value.length > 0 ? vitals.read(new Reader(value)) : undefined;
}

/** What the player sees. Events come once a whole frame has been applied. */
export class View extends Emitter<ViewEvents> {
  /** The tick of the last frame. */
  tick = 0;
  /** More sectors are still to come. */
  partial = false;
  /** Above 0, far sectors are corrected less often. */
  tier = 0;

  readonly #entries = new Map<bigint, Entry>();
  readonly #sectors = new Map<number, Map<number, Entry>>();
  readonly #touched = new Set<Entry>();

  get size(): number {
    return this.#entries.size;
  }

  get(id: bigint): Entity | undefined {
    return this.#entries.get(id)?.entity;
  }

  *[Symbol.iterator](): Generator<Entity> {
    for (const entry of this.#entries.values()) yield entry.entity;
  }

  apply(frame: Frame): void {
    if (frame.flags & FRAME_RESET) this.#unbindAll();
    for (const block of frame.blocks) {
      if (block.refresh) this.#unbindSector(sectorKey(block));
      const tick = (frame.tick - block.age) >>> 0;
      for (const record of block.records) this.#applyRecord(record, block, tick);
    }
    this.tick = frame.tick;
    this.partial = (frame.flags & FRAME_PARTIAL) !== 0;
    this.tier = (frame.flags >> 3) & 7;
    this.#settle();
  }

  clear(): void {
    this.#unbindAll();
    this.#settle();
  }

  /** Describes each way in which the view differs from the server's own account of it. */
  differences(truth: ViewTruth): string[] {
    const exact = truth.entities.length - truth.stale;
    const extra = new Set(this.#entries.keys());
    const found = truth.entities.flatMap(({ entity: id, at }, index) => {
      const entity = this.get(id);
      if (!entity) return [`${id} is missing`];
      extra.delete(id);
      const { x, y, z } = reckon(entity.motion, truth.tick);
      if (index >= exact || (x === at.x && y === at.y && z === at.z)) return [];
      return [`${id} is at ${x},${y},${z} and should be at ${at.x},${at.y},${at.z}`];
    });
    return [...found, ...[...extra].map((id) => `${id} should not be in view`)];
  }

  #applyRecord(record: FrameRecord, block: Block, tick: number): void {
    const entry = this.#sectors.get(sectorKey(block))?.get(record.slot);
    if (record.op === 'SPAWN' || record.op === 'ARRIVE') {
      if (entry) this.#unbind(entry);
      return this.#bind(record, block, tick);
    }
    if (!entry) return;
    this.#touched.add(entry);
    const { entity } = entry;
    if (record.op === 'DESPAWN') this.#unbind(entry);
    else if (record.op === 'FIELD') setField(entity, record.field, record.value);
    else if (record.op === 'PLACE') entity.motion = motionOf(record, block, tick);
    else {
      const from = (tick - 1) >>> 0;
      const speed = record.op === 'PACE' ? record.speed : entity.motion.speed;
      const at = reckon(entity.motion, from);
      entity.motion = { ...at, heading: record.heading, speed, tick: from };
    }
  }

  #bind(record: Binding, block: Block, tick: number): void {
    let entry = this.#entries.get(record.entity);
    if (entry && ticksBetween(entry.boundTick, tick) < 0) return;
    const motion = motionOf(record, block, tick);
    if (record.op === 'SPAWN') entry = this.#spawn(record, motion, entry);
    if (!entry) return;
    this.#unbind(entry);
    entry.entity.motion = motion;
    entry.boundTick = tick;
    entry.sector = sectorKey(block);
    entry.slot = record.slot;
    const slots = this.#sectors.get(entry.sector) ?? new Map<number, Entry>();
    this.#sectors.set(entry.sector, slots.set(record.slot, entry));
  }

  #spawn(record: Binding & { op: 'SPAWN' }, motion: Motion, known: Entry | undefined): Entry {
    const { entity: id, kind, type, name, count } = record;
    const fields = new Map<number, Uint8Array>();
    const entity = { id, kind, type, name, count, motion, vitals: undefined, fields };
    if (known) {
      Object.assign(known.entity, entity);
      return known;
    }
    expect(this.size < MAX_ENTITIES, 'the view has too many entities');
    const entry = { entity, slot: undefined, sector: 0, boundTick: 0, announced: false };
    this.#entries.set(id, entry);
    return entry;
  }

  #unbind(entry: Entry): void {
    this.#touched.add(entry);
    if (entry.slot === undefined) return;
    const slots = this.#sectors.get(entry.sector);
    slots?.delete(entry.slot);
    if (slots?.size === 0) this.#sectors.delete(entry.sector);
    entry.slot = undefined;
  }

  #unbindSector(key: number): void {
    for (const entry of this.#sectors.get(key)?.values() ?? []) this.#unbind(entry);
  }

  #unbindAll(): void {
    for (const entry of this.#entries.values()) this.#unbind(entry);
  }

  #settle(): void {
    const touched = [...this.#touched];
    this.#touched.clear();
    const gone = touched.filter((entry) => entry.slot === undefined);
    for (const { entity } of gone) this.#entries.delete(entity.id);
    for (const { entity, announced } of gone) if (announced) this.emit('despawn', entity);
    for (const entry of touched) {
      if (entry.slot === undefined) continue;
      const event = entry.announced ? 'update' : 'spawn';
      entry.announced = true;
      this.emit(event, entry.entity);
    }
  }
}
