import { once } from 'node:events';
import { connect, createServer } from 'node:net';

/** A load balancer on loopback: it hands each connection to the next of its `ports`. */
export async function startFront() {
  const pairs = new Set();
  let [turn, isCut] = [0, false];
  const server = createServer((near) => {
    const pair = [near];
    pairs.add(pair);
    if (!isCut) {
      const far = connect(front.ports[turn++ % front.ports.length], '127.0.0.1');
      pair.push(far);
      near.pipe(far).pipe(near);
    }
    for (const socket of pair) socket.on('error', () => {}).on('close', () => drop(pair));
  });
  function drop(pair) {
    pairs.delete(pair);
    for (const socket of pair) socket.destroy();
  }
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const front = {
    url: `http://localhost:${server.address().port}`,
    ports: [],
    /** As a pulled cable does: nothing arrives any more, and nobody is told. */
    cut() {
      isCut = true;
      for (const pair of pairs) for (const socket of pair) socket.unpipe();
    },
    mend() {
      isCut = false;
      pairs.forEach(drop);
    },
    close() {
      front.mend();
      server.close();
    },
  };
  return front;
}
