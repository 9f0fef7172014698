import { schema, t, type SchemaType } from '@colyseus/schema';

/** A streamed player sets only x and y, and unset fields are never sent. */
export const Player = schema(
  {
    x: t.uint16(),
    y: t.uint16(),
    heading: t.uint8().optional(),
    tick: t.uint32().optional(),
  },
  'Player',
);
export type Player = SchemaType<typeof Player>;

/** `epoch` is when tick 0 was, which clients need in order to reckon. */
export const SharedState = schema({ epoch: t.float64(), players: t.map(Player) }, 'SharedState');
export const ViewedState = schema(
  { epoch: t.float64(), players: t.map(Player).view() },
  'ViewedState',
);
export type State = SchemaType<typeof SharedState>;
