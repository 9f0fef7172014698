// What each key and click does.
import type { Entity } from 'worldring';
import type { Stage } from '../draw/stage.js';
import type { Chat } from '../ui/chat.js';
import { byId, toggle } from '../ui/dom.js';
import type { Combat } from './combat.js';
import type { Game } from './game.js';
import type { Steering } from './steering.js';

interface Parts {
  game: Game;
  steering: Steering;
  combat: Combat;
  stage: Stage;
  chat: Chat;
}

/** By place on the keyboard, so that they lie together on any layout. */
const LEFT = ['KeyA', 'ArrowLeft'];
const RIGHT = ['KeyD', 'ArrowRight'];
const UP = ['KeyW', 'ArrowUp'];
const DOWN = ['KeyS', 'ArrowDown'];

const USE_TILES = 6;

/** Items are picked up, and creatures that cannot fight are spoken to. */
function isUsable(entity: Entity): boolean {
  return entity.kind === 'item' || (entity.kind === 'creature' && !entity.vitals);
}

function use({ game, steering }: Parts, entity: Entity): void {
  const { client } = game;
  steering.reach(entity, () => {
    if (entity.kind === 'item') {
      void game.attempt(client.pickUp(entity.id), { full: 'Your bag is full.' });
    } else {
      void game.attempt(client.interact(entity.id), { not_allowed: 'There is no answer.' });
    }
  });
}

function dismiss({ game }: Parts): void {
  const { client } = game;
  if (client.state.menu) void client.closeMenu();
  else if (!byId('bag').hidden) toggle('bag');
  else game.target = undefined;
}

/** By the letter on the key. The buttons of the page name these too, in `data-key`. */
function commands(parts: Parts): Map<string, () => void> {
  const { game, combat, stage, chat } = parts;
  const table = new Map<string, () => void>();
  table.set('e', () => {
    const entity = game.nearest(USE_TILES, isUsable);
    if (entity) use(parts, entity);
    else game.tell('There is nothing nearby to pick up or talk to.', 'refusal');
  });
  table.set('b', () => toggle('bag'));
  table.set('j', () => toggle('journal'));
  table.set('h', () => toggle('help'));
  table.set('g', () => stage.toggleOverlay());
  table.set('enter', () => chat.begin());
  table.set('/', () => chat.begin('/'));
  table.set('escape', () => dismiss(parts));
  combat.spells.forEach((spell, index) => table.set(`${index + 1}`, () => combat.cast(spell)));
  return table;
}

function bindKeys(parts: Parts): void {
  const { game, steering } = parts;
  const options = { signal: game.ended };
  const table = commands(parts);
  const held = new Set<string>();
  const push = () => {
    const any = (codes: string[]) => Number(codes.some((code) => held.has(code)));
    steering.push({ x: any(RIGHT) - any(LEFT), y: any(DOWN) - any(UP) });
  };
  const release = () => {
    held.clear();
    push();
  };
  const press = (event: KeyboardEvent) => {
    const { code, key, target } = event;
    if (!game.client.me || event.ctrlKey || event.metaKey || event.altKey) return;
    if (target instanceof HTMLInputElement) return;
    if (key === 'Enter' && target instanceof HTMLButtonElement) return;
    const walks = [LEFT, RIGHT, UP, DOWN].some((codes) => codes.includes(code));
    const command = table.get(
      code.startsWith('Digit') && key !== '/' ? code.slice(5) : key.toLowerCase(),
    );
    if (walks || command) event.preventDefault();
    if (event.repeat) return;
    if (!walks) return command?.();
    held.add(code);
    push();
  };
  addEventListener('keydown', press, options);
  addEventListener('keyup', ({ code }) => held.delete(code) && push(), options);
  addEventListener('blur', release, options);

  const click = ({ target, detail }: MouseEvent) => {
    const button = target instanceof Element ? target.closest('button') : null;
    // After a click, Enter is for chat again. Whoever came by the keyboard keeps the focus.
    if (detail > 0) button?.blur();
    table.get(button?.dataset.key ?? '')?.();
  };
  byId('hud').addEventListener('click', click, options);
}

function bindPointer(parts: Parts): void {
  const { game, steering, combat, stage } = parts;
  const options = { signal: game.ended };
  const canvas = byId('stage');
  const press = (event: PointerEvent) => {
    const point = stage.camera.toWorld(event);
    const entity = stage.entityAt(point);
    const attack = combat.spells.find((spell) => spell.target === 'enemy');
    if (!entity) steering.goTo(point);
    else if (isUsable(entity)) use(parts, entity);
    else if (entity !== game.target) game.target = entity;
    else if (attack && game.isEnemy(entity)) combat.cast(attack);
  };
  const hover = (event: PointerEvent) => {
    canvas.classList.toggle('over', !!stage.entityAt(stage.camera.toWorld(event)));
  };
  canvas.addEventListener('pointerdown', press, options);
  canvas.addEventListener('pointermove', hover, options);
  canvas.addEventListener('contextmenu', (event) => event.preventDefault(), options);
  canvas.addEventListener('wheel', ({ deltaY }) => stage.camera.zoom(deltaY), {
    ...options,
    passive: true,
  });
}

export function bindControls(parts: Parts): void {
  bindKeys(parts);
  bindPointer(parts);
}
