// A relay on loopback between a page and its server, which a test can stall and break.
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import type { AddressInfo, Socket } from 'node:net';
import type { TestContext } from 'node:test';

export async function relayTo(context: TestContext, port: number) {
  const sockets = new Set<Socket>();
  let held: (() => void)[] | undefined;
  const forward = (from: Socket, to: Socket) => {
    sockets.add(from.setNoDelay());
    from.on('data', (data) => (held ? held.push(() => to.write(data)) : to.write(data)));
    from.on('error', () => to.destroy());
    from.on('close', () => (held ? held.push(() => to.end()) : to.end()));
  };
  const server = createServer((near) => {
    const far = connect(port, '127.0.0.1');
    forward(near, far);
    forward(far, near);
  });
  const cut = () => sockets.forEach((socket) => socket.destroy());
  context.after(() => {
    server.close();
    cut();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    page: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`,
    /** Breaks every connection, as a lost network does. */
    cut,
    /** Lets nothing pass until `act` is done, as if the server had stopped for that long. */
    async stalled(act: () => Promise<void>): Promise<void> {
      held = [];
      await act();
      held.forEach((send) => send());
      held = undefined;
    },
  };
}
