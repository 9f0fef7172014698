import { Actions } from './actions.js';
import { Closed, type Outcome } from './errors.js';
import { Lobby, type Listing } from './lobby.js';
import { roundTripMs } from './net/link.js';
import { Session, type Credentials, type Status } from './net/session.js';
import type { Address, Transport } from './net/transport.js';
import { webSocket } from './net/websocket.js';
import { Play, type Action } from './play.js';
import { systemTimers, type Timers } from './timers.js';
import type { Character, Message, Messages } from './wire/messages.js';
import type { Motion } from './world/motion.js';
import { Scene } from './world/scene.js';
import { State } from './world/state.js';
import type { Entity, View } from './world/view.js';

export interface ClientOptions extends Address {
  /** The default is `webSocket()`. */
  transport?: Transport;
  /** The walls of the current map, so that prediction stops at them. */
  blocked?: (tileX: number, tileY: number) => boolean;
  timers?: Timers;
}

/** Each server message is an event of its own name, which comes once it has been applied. */
export interface ClientEvents extends Omit<Messages, 'CLOSE'> {
  status: Status;
  closed: Closed;
}

const CLOSE_MENU = 255;
/** The refusals that come before the choice reaches its script. */
const LEAVES_MENU_OPEN: Outcome[] = ['busy', 'dead', 'not_found', 'too_far'];

/** Whoever has the key has the account, so keep it as you would a password. */
export function newGuestKey(): Uint8Array {
  return crypto.getRandomValues(new Uint8Array(16));
}

/** One player, from connecting until `closed`. To log in again, make another. */
export class Client extends Actions<ClientEvents> {
  readonly state = new State();

  readonly #timers: Timers;
  readonly #scene: Scene;
  readonly #session: Session;
  readonly #lobby: Lobby;
  readonly #play: Play;

  constructor({ host, port, transport, blocked, timers = systemTimers }: ClientOptions) {
    super();
    this.#timers = timers;
    this.#scene = new Scene(timers, (x, y) => this.state.blocks(x, y) || !!blocked?.(x, y));
    this.#session = new Session({ host, port }, transport ?? webSocket(), timers, {
      message: (message) => this.#receive(message),
      status: (status) => this.emit('status', status),
      dropped: (why) => {
        this.#scene.freeze();
        this.#play.dropped(why.reason === 'handed_off');
      },
      closed: (why) => {
        this.#play.dropped(false);
        this.#lobby.fail(why);
        this.emit('closed', why);
      },
    });
    this.#lobby = new Lobby(this.#session);
    this.#play = new Play(this.#session, this.#scene, timers);
  }

  get status(): Status {
    return this.#session.status;
  }

  get welcome(): Messages['WELCOME'] | undefined {
    return this.#session.welcome;
  }

  /** With these, another Client can `resume`, as after a page is reloaded. */
  get credentials(): Credentials | undefined {
    return this.#session.credentials;
  }

  get view(): View {
    return this.#scene.view;
  }

  get me(): Entity | undefined {
    return this.view.get(this.state.character?.character ?? 0n);
  }

  /** The server's clock, with a fraction. */
  get tick(): number {
    return this.#scene.tick;
  }

  get roundTripMs(): number {
    return this.#scene.clock.roundTripMs;
  }

  /** Where to draw an entity now: the player predicted, others a little in the past. */
  pose(entity: Entity): Motion {
    return this.#scene.pose(entity);
  }

  connect(): Promise<Messages['WELCOME']> {
    return this.#lobby.connect();
  }

  register(name: string, password: string): Promise<void> {
    return this.#lobby.logIn({ op: 'REGISTER', name, password });
  }

  login(name: string, password: string): Promise<void> {
    return this.#lobby.logIn({ op: 'LOGIN', name, password });
  }

  loginTicket(ticket: string): Promise<void> {
    return this.#lobby.logIn({ op: 'LOGIN_TICKET', ticket });
  }

  loginGuest(key: Uint8Array): Promise<void> {
    return this.#lobby.logIn({ op: 'LOGIN_GUEST', key });
  }

  loginToken(token: Uint8Array): Promise<void> {
    return this.#lobby.logIn({ op: 'LOGIN_TOKEN', token });
  }

  resume({ account, secret }: Pick<Credentials, 'account' | 'secret'>): Promise<void> {
    return this.#lobby.logIn({ op: 'RESUME', account, secret });
  }

  listCharacters(): Promise<Listing> {
    return this.#lobby.list();
  }

  createCharacter(name: string): Promise<Character> {
    return this.#lobby.create(name);
  }

  /** Resolves once `me` is in view, on whichever server that is. */
  selectCharacter(character: bigint): Promise<void> {
    return this.#lobby.select(character);
  }

  walk(heading: number): void {
    this.#play.steer({ op: 'WALK', heading });
  }

  stop(): void {
    this.#play.steer({ op: 'STOP' });
  }

  goTo(x: number, y: number): void {
    this.#play.steer({ op: 'GO_TO', x: Math.round(x), y: Math.round(y) });
  }

  emote(emote: number): void {
    this.#play.emote(emote);
  }

  /** Gives `ok` once `me` is in view there, or `stale` if the player was taken elsewhere. */
  enterMap(map: string): Promise<Outcome> {
    return this.#play.enterMap(map);
  }

  async choose(choice: number): Promise<Outcome> {
    const { menu } = this.state;
    if (!menu) return 'expired';
    const outcome = await this.act({ op: 'CHOOSE', menu: menu.menu, choice });
    const stillOpen = choice !== CLOSE_MENU && LEAVES_MENU_OPEN.includes(outcome);
    if (!stillOpen && this.state.menu === menu) this.state.closeMenu();
    return outcome;
  }

  closeMenu(): Promise<Outcome> {
    return this.choose(CLOSE_MENU);
  }

  /** How the view differs from the server's own account, or undefined if none came. */
  checkView(): Promise<string[] | undefined> {
    return this.#play.checkView();
  }

  /** The reason is `logged_out` if the server has saved the character. */
  logout(): Promise<Closed> {
    const session = this.#session;
    if (session.ended) return Promise.resolve(session.ended);
    const closed = new Promise<Closed>((resolve) => this.on('closed', resolve));
    if (['new', 'connecting', 'resuming', 'handoff'].includes(this.status)) this.close();
    else if (this.status !== 'leaving') session.send({ op: 'LOGOUT' });
    return closed;
  }

  /** Drops the connection at once. The server keeps the seat for a `resume`. */
  close(): void {
    this.#session.end(new Closed('closed'));
  }

  protected act(action: Action): Promise<Outcome> {
    return this.#play.act(action);
  }

  #receive(message: Message): void {
    // First, so that whatever a listener sends has the new epoch.
    this.#play.receive(message);
    this.state.apply(message);
    this.#show(message);
    this.#lobby.receive(message);
    if (message.op !== 'CLOSE') this.emit(message.op, message);
  }

  #show(message: Message): void {
    const [scene, nowMs] = [this.#scene, this.#timers.now()];
    if (message.op === 'WELCOME') scene.welcome(message);
    else if (message.op === 'PONG') scene.clock.pong(message, roundTripMs(message, nowMs), nowMs);
    else if (message.op === 'FRAME') scene.frame(message);
    else if (message.op === 'TRANSITION' && message.result === 'ok') {
      scene.enter(this.state.character?.character ?? 0n, message);
    }
  }
}
