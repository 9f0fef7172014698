import type { CloseReason, Result } from './wire/codes.js';

/** `disconnected` means that no answer came: the request took effect wholly or not at all. */
export type Outcome = Result | 'disconnected';

/** The server's reason, or one of the client's own. */
export type EndReason =
  | CloseReason | 'broken' | 'protocol_error' | 'resume_failed' | 'handoff_failed' | 'closed';

export class Refused extends Error {
  override name = 'Refused';

  constructor(readonly result: Result) {
    super(result);
  }
}

export class Closed extends Error {
  override name = 'Closed';

  constructor(readonly reason: EndReason, readonly detail = '') {
    super(detail ? `${reason}: ${detail}` : reason);
  }
}
