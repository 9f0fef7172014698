// What a tab keeps so that a reload comes back as the same character. Each tab has its own.
import type { Credentials } from 'worldring';

export interface Memory {
  guestKey?: Uint8Array;
  session?: Pick<Credentials, 'account' | 'secret'>;
}

interface Stored {
  guestKey?: number[];
  session?: { account: string; secret: number[] };
}

const KEY = 'worldring';
const OPEN = 'worldring-open';

/** A browser may forbid storage. Then every visit is a first one. */
function withStorage<T>(use: (storage: Storage) => T): T | undefined {
  try {
    return use(sessionStorage);
  } catch {
    return undefined;
  }
}

export function remember({ guestKey, session }: Memory): void {
  const stored: Stored = {
    guestKey: guestKey && [...guestKey],
    session: session && { account: `${session.account}`, secret: [...session.secret] },
  };
  withStorage((storage) => storage.setItem(KEY, JSON.stringify(stored)));
}

/** Call it once, as the page loads. */
export function recall(): Memory {
  addEventListener('pagehide', () => withStorage((storage) => storage.removeItem(OPEN)));
  const read = (storage: Storage): Memory => {
    // A duplicated tab gets a copy of an open one's storage, and must not take its character.
    const discarded = 'wasDiscarded' in document && document.wasDiscarded;
    if (storage.getItem(OPEN) && !discarded) storage.removeItem(KEY);
    storage.setItem(OPEN, 'yes');
    const { guestKey, session } = JSON.parse(storage.getItem(KEY) ?? '{}') as Stored;
    return {
      guestKey: guestKey && new Uint8Array(guestKey),
      session: session && {
        account: BigInt(session.account),
        secret: new Uint8Array(session.secret),
      },
    };
  };
  return withStorage(read) ?? {};
}
