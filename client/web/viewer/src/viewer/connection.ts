// Keeps the page connected, in the most capable role that the server allows, and shows the status.
import { Client } from 'wend-client';
import type { Role, WendError } from 'wend-client';
import { HttpError } from '../level.ts';
import { allowsCleartext, pageToken } from '../token.ts';
import { button, byId, showModal, element, messageOf, setting, setText } from '../ui/dom.ts';

const RETRY_MS = 2000;
/** The roles to try, in order. A token or a remote address may rule out the first ones. */
const ROLES: Role[] = ['host', 'player', 'spectator'];
const REPLAY_REFUSAL =
  'A player sees only what is near its character, and has none here. Watching needs a spectator, but';

function showStatus(
  state: 'connecting' | 'ready' | 'reconnecting' | 'refused',
  text: string,
): void {
  byId('status').dataset.state = state;
  setText(byId('status'), text);
}

function tokenForm(): HTMLElement {
  const input = element('input', { type: 'text', placeholder: 'Token', ariaLabel: 'Token' });
  const use = () => {
    const settings = new URLSearchParams(location.hash.slice(1));
    settings.set('token', input.value.trim());
    history.replaceState(null, '', `#${settings}`);
    location.reload();
  };
  input.addEventListener('keydown', ({ key }) => key === 'Enter' && use());
  return element('div', { className: 'row' }, input, button('Join', use));
}

function showRefusal(title: string, text: string, needsToken: boolean): void {
  showStatus('refused', 'Refused');
  showModal(title, text, needsToken ? tokenForm() : button('Try again', () => location.reload()));
}

export function showLevelFailure(error: unknown): void {
  const needsToken = error instanceof HttpError && error.status === 401;
  showRefusal('The level did not load', messageOf(error), needsToken);
}

export function showReady({ recording, role }: Client): void {
  showStatus('ready', recording ? 'Watching a replay' : `Connected as ${role}`);
  showModal();
}

function showLoss({ message }: WendError): void {
  showStatus('reconnecting', 'Reconnecting');
  showModal('Reconnecting…', `${message[0].toUpperCase()}${message.slice(1)}.`);
}

/** Calls `attach` with each new client, before its first event. */
export function stayConnected(attach: (client: Client) => void): void {
  const url = new URL('ws', location.href.replace(/^http/, 'ws')).href;
  const connect = (rank: number, isReplay = false) => {
    // The page may talk only to its own origin.
    const client = new Client({
      url,
      role: ROLES[rank],
      token: pageToken(),
      allowCleartext: allowsCleartext(),
      stay: true,
    });
    client.on('reconnecting', showLoss);
    // A player's token that may edit gets only a spectator's role when it asks to be a host, so the
    // page tries again as a player. In a replay a spectator is better, since a player has no
    // character there to give it a view.
    const isDemoted = () =>
      rank + 1 < ROLES.length &&
      (client.recording ? client.role === 'player' : rank === 0 && client.role === 'spectator');
    client.on('ready', () => isDemoted() && client.close());
    client.on('closed', (error) => {
      const isForbidden = error.refusal === 'forbidden' && !client.role;
      if ((isForbidden && rank + 1 < ROLES.length) || isDemoted()) {
        connect(rank + 1, client.recording !== undefined);
      } else if (isForbidden && isReplay) {
        showRefusal('This is a replay', `${REPLAY_REFUSAL} ${error.message}.`, true);
      } else if (error.refusal && error.refusal !== 'unavailable') {
        const needsToken = error.refusal === 'unauthenticated';
        showRefusal('The server refused the connection', error.message, needsToken);
      } else {
        showLoss(error);
        setTimeout(() => connect(rank), RETRY_MS);
      }
    });
    attach(client);
  };
  connect(Math.max(ROLES.indexOf(setting('role') as Role), 0));
}
