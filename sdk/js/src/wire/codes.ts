import { growing, named, type Value } from './fields.js';

export const RESULTS = [
  'ok', 'map_not_found', 'not_near_portal', 'level_too_low', 'level_too_high', 'full', 'busy',
  'disk_full', 'damaged', 'store_failed', 'not_allowed', 'bad_credentials', 'expired', 'throttled',
  'bad_name', 'name_taken', 'weak_password', 'not_found', 'too_far', 'stale', 'dead', 'bad_target',
  'out_of_sight', 'cooling_down', 'interrupted', 'not_enough', 'changed', 'cancelled',
  'script_failed', 'no_server', 'in_play', 'muted', 'offline', 'not_member', 'already_member',
] as const;

export const CLOSE_REASONS = [
  'logged_out', 'malformed', 'oversized', 'out_of_order', 'flooding', 'bad_version',
  'login_timeout', 'idle_timeout', 'slow_reader', 'server_full', 'replaced', 'shutdown',
  'address_full', 'busy', 'handed_off', 'kicked', 'banned',
] as const;

/** The bits of WELCOME's `methods`. */
export const METHODS = { login: 1, register: 2, ticket: 4, guest: 8 } as const;

const SPOKEN = ['say', 'whisper', 'party', 'guild', 'global'] as const;

export const result = growing(RESULTS);
export const closeReason = growing(CLOSE_REASONS);
export const mapKind = growing(['town', 'private', 'open']);
export const entityKind = growing(['player', 'creature', 'item']);
export const spokenChannel = named(SPOKEN);
export const heardChannel = named([...SPOKEN, 'system']);
export const bandKind = named(['party', 'guild'], 1);
export const rank = named(['member', 'officer', 'leader'], 1);
export const rankOrNone = named(['none', 'member', 'officer', 'leader']);
export const tradeState = named(['invited', 'open', 'ended']);

export type Result = Value<typeof result>;
export type CloseReason = Value<typeof closeReason>;
export type EntityKind = Value<typeof entityKind>;
export type Channel = Value<typeof spokenChannel>;
export type BandKind = Value<typeof bandKind>;
export type Rank = Value<typeof rank>;
