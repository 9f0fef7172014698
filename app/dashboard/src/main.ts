// Asks for the token, then reads the server once a second and says when that fails.
import { Api, Refusal, Silence } from './api.js';
import { Cores } from './cores.js';
import { byId, setText } from './dom.js';
import { Explorer } from './explorer.js';
import { clock, counted } from './format.js';
import { History } from './history.js';
import { StoreLatency } from './store.js';
import { Summary } from './summary.js';

const POLL_MS = 1000;
const RESTART_NOTICE_S = 600;
const TOKEN_KEY = 'worldring.admin-token';
const WRONG_TOKEN = 'The server does not accept that token.';

const history = new History();
const panels = [new Summary(), new Cores(), new StoreLatency()];
const explorer = new Explorer(() => void poll());
const tokenField = byId<HTMLInputElement>('token');

let token = sessionStorage.getItem(TOKEN_KEY);
let lastHeard: Date | undefined;
let timer: number | undefined;
let polling = false;

function askForToken(error = ''): void {
  token = null;
  sessionStorage.removeItem(TOKEN_KEY);
  document.title = 'Worldring';
  byId('board').hidden = true;
  byId('gate').hidden = false;
  setText(byId('gate-error'), error);
  tokenField.select();
  tokenField.focus();
}

/** With trouble, the figures stay on the board, greyed. */
function showBoard(trouble = ''): void {
  byId('gate').hidden = true;
  byId('board').hidden = false;
  byId('board').classList.toggle('stale', trouble !== '');
  setText(byId('trouble'), trouble);
  tokenField.value = '';
}

function showFailure(error: Refusal | Silence): void {
  if (error instanceof Refusal && error.status === 401) return askForToken(WRONG_TOKEN);
  const cause = error instanceof Refusal ?
    `The server answers with an error: ${error.message}.` : 'The server is not answering.';
  if (!byId('gate').hidden) return askForToken(cause);
  document.title = 'No answer · Worldring';
  showBoard(`${cause} ${lastHeard ? `These figures are from ${clock(lastHeard)}. ` : ''}` +
    'Trying again.');
}

function showRestart(restarted: boolean, uptimeS: number): void {
  if (restarted) {
    const when = clock(new Date(Date.now() - uptimeS * 1000));
    setText(byId('restart'), `The server restarted at ${when}.`);
  } else if (uptimeS > RESTART_NOTICE_S) {
    setText(byId('restart'), '');
  }
}

async function refresh(tried: string): Promise<void> {
  const api = new Api(tried);
  const askedMs = performance.now();
  const status = await api.status();
  const restarted = history.add({ status, askedMs, answeredMs: performance.now() });
  if (restarted) explorer.forget();
  showRestart(restarted, status.uptime_s);
  for (const panel of panels) panel.show(status, history);
  await explorer.refresh(api);
  if (tried !== token) return;

  lastHeard = new Date();
  sessionStorage.setItem(TOKEN_KEY, tried);
  document.title = `${counted(status.total.players, 'player')} · ${status.world}`;
  showBoard();
}

/** One round at a time, so that a slow server is never asked for more. */
async function poll(): Promise<void> {
  const tried = token;
  if (polling || tried === null) return;
  polling = true;
  clearTimeout(timer);
  try {
    await refresh(tried);
  } catch (error) {
    if (!(error instanceof Refusal || error instanceof Silence)) throw error;
    if (tried === token) showFailure(error);
  } finally {
    polling = false;
    timer = setTimeout(() => void poll(), POLL_MS);
  }
}

byId('lock').onclick = () => askForToken();
byId('gate').onsubmit = (event) => {
  event.preventDefault();
  token = tokenField.value.trim();
  setText(byId('gate-error'), '');
  // A header cannot carry anything else.
  if (/^[ -~]+$/.test(token)) void poll();
  else askForToken(WRONG_TOKEN);
};

if (token === null) askForToken();
else void poll();
