import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import pLimit from 'p-limit';
import { Gauge } from 'prom-client';
import { WebSocketServer } from 'ws';
import { RateLimit } from '../../main/base/rate-limit';
import { MINUTE } from '../../shared/limits';
import { DEVICE_ROUTES, WIRE_LIMITS } from '../../shared/team/wire';
import type { Needs } from '../services';
import { Intake } from './intake';
import { Link, type LinkNeeds } from './link';
import type { Strangers } from './strangers';

const HELLOS_A_MINUTE = 60;
/** When every device dials at once, people's calls and devices' cards still find a connection to the database. */
const ADMISSIONS_AT_ONCE = 3;

/** The links that this process holds. */
export class Links {
  private readonly all = new Set<Link>();
  private readonly server = new WebSocketServer({
    noServer: true,
    clientTracking: false,
    path: DEVICE_ROUTES.link,
    maxPayload: WIRE_LIMITS.messageBytes,
  });
  private readonly needs: LinkNeeds & Needs<'callerOf'>;

  constructor(
    needs: Omit<LinkNeeds, 'intake' | 'hellos' | 'inTurn'> & Needs<'callerOf' | 'metrics'>,
    private readonly strangers: Strangers,
  ) {
    const intake = new Intake(() => this.proven().forEach(({ channel }) => channel.pace()));
    const hellos = new RateLimit(HELLOS_A_MINUTE, MINUTE, needs.clock);
    this.needs = { ...needs, intake, hellos, inTurn: pLimit(ADMISSIONS_AT_ONCE) };
    const gauge = (name: string, help: string, read: () => number) =>
      new Gauge({
        name,
        help,
        registers: [needs.metrics],
        collect() {
          this.set(read());
        },
      });
    gauge('reins_hub_links', 'The devices that are linked to this process.', () => this.proven().length);
    gauge(
      'reins_hub_link_backlog_bytes',
      'What devices have sent, and is not yet dealt with.',
      () => intake.bytes,
    );
  }

  /** Those on which a device has proved its key, or this one device has. */
  proven(device?: string): Link[] {
    return [...this.all].filter(({ claimed }) => claimed && claimed === (device ?? claimed));
  }

  upgrade(request: IncomingMessage, raw: Duplex, head: Buffer): void {
    this.server.handleUpgrade(request, raw, head, (socket) => {
      const visit = this.strangers.visit(this.needs.callerOf(request));
      if (!visit) return socket.terminate();
      const link = new Link(socket, raw, visit, this.needs);
      this.all.add(link);
      void link.ended.then(() => this.all.delete(link));
    });
  }

  async close(): Promise<void> {
    this.server.close();
    for (const { channel } of this.all) channel.close('stopping');
    await Promise.all([...this.all].map(({ ended }) => ended));
  }
}
