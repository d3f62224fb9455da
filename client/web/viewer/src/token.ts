// The token in the page's address, and whether the page may send it.
import { setting } from './ui/dom.ts';

export function allowsCleartext(): boolean {
  return setting('cleartext') === 'allow';
}

/** Throws unless the page came over HTTPS or from this machine, or its address allows cleartext. */
export function pageToken(): string | undefined {
  const token = setting('token') ?? undefined;
  if (token && !isSecureContext && !allowsCleartext()) {
    throw new Error(
      'The token would travel unencrypted. Open this page over https://, or add ' +
        '&cleartext=allow to its address and --allow-cleartext to the server.',
    );
  }
  return token;
}

/** The radius to which the token holds its characters, if it names one. The server checks the token. */
export function tokenRadius(): number | undefined {
  try {
    const claims = setting('token')?.split('.')[1].replaceAll('-', '+').replaceAll('_', '/');
    const { radius } = JSON.parse(atob(claims ?? '')) as { radius?: unknown };
    return typeof radius === 'number' ? radius : undefined;
  } catch {
    return undefined;
  }
}
