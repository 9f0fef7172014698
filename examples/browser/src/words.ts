// The server's codes, in plain words.
import { Closed, Refused, type Outcome } from 'worldring';

export type Phrases = Partial<Record<Outcome, string>>;

const REFUSALS: Phrases = {
  map_not_found: 'There is no way there from here.',
  not_near_portal: 'You are not near the way out.',
  level_too_low: 'Your level is too low for that.',
  level_too_high: 'Your level is too high for that.',
  full: 'There is no room.',
  busy: 'You cannot do that just now.',
  disk_full: 'The server is short of disk space, so nothing can be saved.',
  damaged: 'The server could not read that. Please tell its operator.',
  store_failed: 'The server could not save that, so nothing has changed.',
  not_allowed: 'You cannot do that.',
  bad_credentials: 'That name and password do not match.',
  expired: 'It is too late for that.',
  throttled: 'Too many tries. Wait a moment.',
  bad_name: 'That name will not do. Use 2 to 24 letters and digits, with single spaces between.',
  name_taken: 'That name is taken.',
  weak_password: 'A password needs at least 8 characters.',
  not_found: 'That is no longer there.',
  too_far: 'That is too far away.',
  stale: 'You have left that place.',
  dead: 'You are dead.',
  bad_target: 'That is not a fit target.',
  out_of_sight: 'Something is in the way.',
  cooling_down: 'That is not ready yet.',
  interrupted: 'You were interrupted.',
  not_enough: 'You do not have enough.',
  changed: 'The offer has changed.',
  cancelled: 'It was called off.',
  script_failed: 'The world’s script for that has failed.',
  no_server: 'No server can take you there just now.',
  in_play: 'That account is still in play on another server.',
  muted: 'You have been muted.',
  offline: 'They are not online.',
  not_member: 'You are not a member of one.',
  already_member: 'They, or you, are already in one.',
  disconnected: 'The connection was lost before the server answered.',
};

const ENDINGS: Record<string, string> = {
  logged_out: 'You have logged out.',
  kicked: 'An operator has removed you from the game.',
  banned: 'This account is banned.',
  replaced: 'This account has logged in somewhere else.',
  shutdown: 'The server has shut down.',
  server_full: 'The server is full.',
  address_full: 'There are too many connections from your address.',
  busy: 'The server is too busy to take you.',
  flooding: 'The server closed the connection, because this page sent too much.',
  bad_version: 'This page and the server do not speak the same protocol.',
  login_timeout: 'Logging in took too long.',
  idle_timeout: 'The connection was silent for too long.',
  broken: 'The game server cannot be reached.',
  closed: 'The server could not bring your character back into the world.',
  resume_failed: 'The connection was lost, and could not be restored.',
  handoff_failed: 'The next server could not be reached.',
};

export function refusalText(outcome: Outcome, phrases: Phrases = {}): string {
  return phrases[outcome] ?? REFUSALS[outcome] ?? `The server refused that (${outcome}).`;
}

export function errorText(error: unknown): string {
  if (error instanceof Refused) return refusalText(error.result);
  if (error instanceof RangeError) {
    return 'That is too long, or has characters that cannot be sent.';
  }
  if (!(error instanceof Closed)) return error instanceof Error ? error.message : String(error);
  // A ban's detail begins "banned for", and a kick's is only what the operator wrote.
  if (error.reason === 'banned' && error.detail) return `This account is ${error.detail}`;
  const text = ENDINGS[error.reason] ?? `The connection was closed (${error.message}).`;
  return error.reason === 'kicked' && error.detail ? `${text} (${error.detail})` : text;
}

/** A label such as `cinder_king`, as a heading. */
export function titleOf(label: string): string {
  return label.charAt(0).toUpperCase() + label.slice(1).replace(/[_-]/g, ' ');
}
