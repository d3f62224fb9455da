// Keeps the page connected, with as many rights as the server will give, and says how that stands.
import { Client } from 'wend-client';
import type { Role, WendError } from 'wend-client';
import { allowsCleartext, pageToken } from '../token.ts';
import { button, byId, curtain, element, setting, setText } from '../ui/dom.ts';

const RETRY_MS = 2000;
/** A token or a remote address may rule out the first ones. */
const ROLES: Role[] = ['host', 'player', 'spectator'];

export function showStatus(
  state: 'connecting' | 'ready' | 'reconnecting' | 'refused',
  text: string,
): void {
  byId('status').dataset.state = state;
  setText(byId('status'), text);
}

function tokenForm(): HTMLElement {
  const input = element('input', { type: 'text', placeholder: 'Token', ariaLabel: 'Token' });
  const use = () => {
    const leave = allowsCleartext() ? '&cleartext=allow' : '';
    location.hash = `token=${encodeURIComponent(input.value.trim())}${leave}`;
    location.reload();
  };
  input.addEventListener('keydown', ({ key }) => key === 'Enter' && use());
  return element('div', { className: 'row' }, input, button('Join', use));
}

function showRefusal({ message, refusal }: WendError): void {
  showStatus('refused', 'Refused');
  const action =
    refusal === 'unauthenticated' ? tokenForm() : button('Try again', () => location.reload());
  curtain('The server refused the connection', message, action);
}

function showLoss({ message }: WendError): void {
  showStatus('reconnecting', 'Reconnecting');
  curtain('Reconnecting…', `${message[0].toUpperCase()}${message.slice(1)}.`);
}

/** Calls `adopt` with each new client, before its first event. */
export function stayConnected(adopt: (client: Client) => void): void {
  const url = new URL('ws', location.href.replace(/^http/, 'ws')).href;
  const connect = (rank: number) => {
    // The page may talk only to its own origin.
    const client = new Client({
      url,
      role: ROLES[rank],
      token: pageToken(),
      allowCleartext: allowsCleartext(),
      stay: true,
    });
    client.on('reconnecting', showLoss);
    // A player's token that may edit is let in as a host, but only to watch. Playing is more use.
    // In a replay it is the other way round, since a player has no character to see round.
    const isDemoted = () =>
      client.recording ? client.role === 'player' : rank === 0 && client.role === 'spectator';
    client.on('ready', () => isDemoted() && client.close());
    client.on('closed', (error) => {
      const isForbidden = error.refusal === 'forbidden' && !client.role;
      if ((isForbidden || isDemoted()) && rank + 1 < ROLES.length) {
        connect(rank + 1);
      } else if (error.refusal && error.refusal !== 'unavailable') {
        showRefusal(error);
      } else {
        showLoss(error);
        setTimeout(() => connect(rank), RETRY_MS);
      }
    });
    adopt(client);
  };
  connect(Math.max(ROLES.indexOf(setting('role') as Role), 0));
}
