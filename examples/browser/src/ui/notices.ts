// What passes over the top of the screen: places, notices, refusals, announcements and questions.
import type { Game } from '../play/game.js';
import { button, byId, fill, make } from './dom.js';

const MAX_TOASTS = 3;
const MAX_QUESTIONS = 3;
/** As long as the server keeps an invitation. */
const QUESTION_MS = 60_000;

/** The style sheet says how long each kind stays. */
function toast(text: string, kind: string): void {
  const toasts = byId('toasts');
  for (const old of [...toasts.children]) if (old.textContent === text) old.remove();
  const element = make('p', kind, text);
  element.onanimationend = () => element.remove();
  toasts.append(element);
  if (toasts.childElementCount > MAX_TOASTS) toasts.firstElementChild?.remove();
}

/** A question replaces the last of its topic. */
export function ask(topic: string, text: string, accept: () => unknown, decline?: () => unknown) {
  const questions = byId('questions');
  const answer = (act?: () => unknown) => () => {
    element.remove();
    act?.();
  };
  const element = make(
    'div',
    'panel row',
    make('span', '', text),
    button('primary', answer(accept), 'Accept'),
    button('', answer(decline), 'Decline'),
  );
  element.dataset.topic = topic;
  withdraw(topic);
  questions.append(element);
  if (questions.childElementCount > MAX_QUESTIONS) questions.firstElementChild?.remove();
  setTimeout(() => element.remove(), QUESTION_MS);
}

export function withdraw(topic: string): void {
  byId('questions').querySelector(`[data-topic="${topic}"]`)?.remove();
}

export function showNotices(game: Game): void {
  const { client } = game;
  let level: number | undefined;
  game.onTell(toast);
  client.on('NOTICE', ({ text }) => game.tell(text));
  client.on('HEARD', ({ channel, text }) => channel === 'system' && toast(text, 'system'));
  client.on('TRANSITION', (place) => {
    if (place.result !== 'ok') return;
    fill('banner', make('div', '', make('h2', '', place.title), make('p', '', place.description)));
  });
  client.on('PROGRESS', (progress) => {
    if (level && progress.level > level) game.tell(`You have reached level ${progress.level}!`);
    level = progress.level;
  });
  client.on('status', (status) => {
    byId('reconnecting').hidden = status !== 'resuming' && status !== 'handoff';
  });
}
