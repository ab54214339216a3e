import { pipeline } from 'node:stream/promises';
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import { z } from 'zod';
import { type ExportChoice, exportChoice, type ExportJob } from '../../../shared/console/traces';
import { systemCode } from '../../../shared/errors';
import { KiB, MINUTE } from '../../../shared/limits';
import type { Teammate } from '../../../shared/team/roster';
import { teammate } from '../../../shared/team/team';
import { exportName, includesEvents } from '../../../shared/trace-filter';
import { randomId, sha256 } from '../../../main/base/digest';
import type { HttpContext } from '../../../main/base/net/http';
import { failure } from '../../../main/entries/console/console-over-http';
import { fingerprintOf } from '../../../main/storage/chain/signer';
import { CSV, JSON_LINES } from '../../../main/storage/export/formats';
import { HTML } from '../../../main/storage/export/html-report';
import type { Needs } from '../../services';
import { queryOf, readsEverything, TRACES } from '../query';
import { storable } from '../readable';
import type { Rosters } from '../rosters';
import { readableExport } from './readable-export';
import { TeamBundle } from './team-bundle';

const FORMATS = { jsonl: JSON_LINES, csv: CSV, html: HTML };
const LINK_LASTS_MS = 10 * MINUTE;
const MOST_AT_ONCE = 4;
const CHUNK = 64 * KiB;
const choiceSchema = z.object(exportChoice);

type Services = Needs<
  'db' | 'signer' | 'mac' | 'clock' | 'log' | 'teamLog' | 'recordEvent' | 'changes' | 'http'
>;

/** An export is only a link until it is downloaded. It is then written as it is sent, by whichever process is asked. */
export class Exports {
  private running = 0;

  constructor(
    private readonly services: Services,
    private readonly rosters: Rosters,
  ) {
    services.http.routes.get('/download/:secret', (c) => this.download(c));
  }

  async start(choice: ExportChoice, { id: person }: Teammate): Promise<string> {
    const { db, clock, changes } = this.services;
    const id = randomId();
    const token = sha256(this.secretOf(id));
    const row = {
      id,
      token,
      choice: JSON.stringify(choice),
      expires_at: clock.now() + LINK_LASTS_MS,
      error: null,
    };
    await db
      .insertInto('trail_exports')
      .values({ person, ...row })
      .onConflict((conflict) => conflict.column('person').doUpdateSet(row))
      .execute();
    changes.announce('audit');
    return id;
  }

  async jobOf({ id: person }: Teammate): Promise<ExportJob | null> {
    const { db, clock } = this.services;
    const row = await db
      .selectFrom('trail_exports')
      .selectAll()
      .where('person', '=', person)
      .executeTakeFirst();
    if (!row || (row.token && row.expires_at <= clock.now())) return null;
    const { id, token, error } = row;
    const job = { ...choiceSchema.parse(JSON.parse(row.choice)), id, progress: 1 };
    if (error) return { ...job, state: 'failed', error };
    return { ...job, state: 'done', downloadUrl: token ? `/download/${this.secretOf(id)}` : undefined };
  }

  private secretOf(id: string): string {
    return `reins_${this.services.mac('export', id)}`;
  }

  /** A link cannot carry the credential, so it has a secret of its own, which works once. */
  private async download({ req, env: { outgoing } }: HttpContext): Promise<Response> {
    const { db, clock, log, changes } = this.services;
    if (this.running >= MOST_AT_ONCE)
      return failure(
        503,
        'OVERLOADED',
        `The hub is writing ${MOST_AT_ONCE} exports. Export again in a while.`,
      );
    const claimed = await this.claim(req.param('secret') ?? '');
    if (!claimed) return failure(404, 'NOT_FOUND', 'This link has been used, or is too old. Export again.');
    this.running++;
    try {
      const { id, choice } = claimed;
      const createdAt = new Date(clock.now()).toISOString();
      outgoing.writeHead(200, {
        'content-type': 'application/octet-stream',
        'content-disposition': `attachment; filename="${exportName(choice.format, createdAt)}"`,
        'cache-control': 'no-store',
      });
      // A failure breaks the connection, so that half a file never passes for a whole one. The dialog then says why.
      await pipeline(inChunks(this.write(choice, createdAt)), outgoing).catch(async (cause: unknown) => {
        const error = isCutOff(cause)
          ? 'The download was cut off. Export again.'
          : log.explain(cause, 'exporting').message;
        await db
          .updateTable('trail_exports')
          .set({ error: storable(error) })
          .where('id', '=', id)
          .execute();
      });
      return RESPONSE_ALREADY_SENT;
    } finally {
      this.running--;
      changes.announce('audit');
    }
  }

  private async claim(secret: string): Promise<{ id: string; choice: ExportChoice } | undefined> {
    const { db, clock, teamLog, recordEvent } = this.services;
    await teamLog.refresh();
    return db.transaction().execute(async (trx) => {
      const row = await trx
        .updateTable('trail_exports')
        .set({ token: null })
        .where('token', '=', sha256(secret))
        .where('expires_at', '>', clock.now())
        .returningAll()
        .executeTakeFirst();
      const by = row && teammate(teamLog.team, row.person);
      if (!row || !by || !readsEverything(by)) return undefined;
      const choice = choiceSchema.parse(JSON.parse(row.choice));
      const detail = { ...choice, filter: JSON.stringify(choice.filter) };
      await recordEvent(
        { kind: 'exported', by, summary: `exported the trail as ${choice.format}`, detail },
        trx,
      );
      return { id: row.id, choice };
    });
  }

  private async *write(choice: ExportChoice, createdAt: string): AsyncGenerator<string, void> {
    const { db, teamLog, signer } = this.services;
    const { format, filter } = choice;
    const query = [...(await queryOf(db, filter)), ...(includesEvents(filter) ? [] : [TRACES])];
    if (format === 'bundle')
      return yield* new TeamBundle(this.services, this.rosters, choice).write(query, createdAt);
    const { id, name, origin } = teamLog.team;
    const hub = { machine: origin, fingerprint: fingerprintOf(signer.publicKey), team: { id, name } };
    yield* readableExport(db, this.rosters, query, FORMATS[format], {
      ...choice,
      ...hub,
      gaps: [],
      createdAt,
    });
  }
}

const isCutOff = (error: unknown) => systemCode(error) === 'ERR_STREAM_PREMATURE_CLOSE';

async function* inChunks(pieces: AsyncIterable<string>): AsyncGenerator<string, void> {
  let held = '';
  for await (const piece of pieces) {
    if ((held += piece).length < CHUNK) continue;
    yield held;
    held = '';
  }
  yield held;
}
