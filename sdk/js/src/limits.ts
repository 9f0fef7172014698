// A server that goes past one of these is closed with protocol_error.
export const MAX_MESSAGE_BYTES = 2 ** 25;
export const MAX_BLOCKS = 2 ** 16;
export const MAX_RECORDS = 2 ** 20;
export const MAX_ENTITIES = 2 ** 20;
export const MAX_ENTITY_FIELDS = 64;
/** For each of characters, items, containers, portals, doors and a band's members. */
export const MAX_TABLE_ENTRIES = 2 ** 18;
/** The first, and the three that may follow it. */
export const MAX_HANDOFFS = 4;

/** Past this, the connection counts as broken. */
export const MAX_UNSENT_BYTES = 64 * 1024;
/** Past this, an action is answered with busy. */
export const MAX_OUTCOMES = 64;
/** Past these, the oldest is forgotten. */
export const MAX_INPUTS = 128;
export const MAX_TRACK_MOTIONS = 16;
export const MAX_CLOCK_SAMPLES = 8;
