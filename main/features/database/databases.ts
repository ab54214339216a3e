import { unescape } from 'node:querystring';
import { accessSync, constants, statSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import type { Clock } from '../../../shared/clock';
import type { DatabaseView } from '../../../shared/console/connections';
import { messageOf, ReinsError } from '../../../shared/errors';
import { SECOND } from '../../../shared/limits';
import type { Person } from '../../../shared/trace';
import { assertOwnVariable, variableOf, type Vault } from '../../core/secrets/vault';
import type { Trail } from '../../core/trail/trail';
import { below, followLinks } from '../../platform/paths';
import type { Collection, State } from '../../storage/state';
import type { Postgres } from './postgres';
import type { Query, Rows } from './query';
import { querySqlite } from './sqlite';

export interface Connection extends Pick<DatabaseView, 'engine' | 'location' | 'workspace' | 'privileged'> {
  /** Its name. */
  id: string;
}

interface Services {
  state: State;
  vault: Vault;
  trail: Trail;
  clock: Clock;
  dataFolder: string;
  host: { buildFolder: string };
}

const secretOf = (name: string) => `db-${name}`;

/** The databases that the user has named. */
export class Databases {
  private readonly stored: Collection<Connection>;
  private readonly pools = new Map<string, Promise<Postgres>>();

  constructor(
    private readonly services: Services,
    private readonly onChange: () => void,
  ) {
    this.stored = services.state.collection('database');
  }

  views(): DatabaseView[] {
    return this.stored.all().map(({ id, ...rest }) => ({
      name: id,
      ...rest,
      hasSecret: this.passwordOf(id) !== undefined,
      variable: variableOf(secretOf(id)),
    }));
  }

  openTo(root: string | undefined): Connection[] {
    return this.stored.all().filter(({ workspace }) => workspace === undefined || workspace === root);
  }

  async query(
    { id, engine, location, privileged }: Connection,
    query: Query,
    signal: AbortSignal,
  ): Promise<Rows> {
    if (engine === 'sqlite') return this.querySqlite(location, query, signal);
    const pool = this.pools.get(id) ?? this.connect(location, this.passwordOf(id));
    this.pools.set(id, pool);
    return (await pool).query(query, !query.write && !privileged, signal);
  }

  async save(
    {
      name,
      location,
      password,
      workspace,
    }: { name: string; location: string; password?: string; workspace?: string },
    by: Person,
  ): Promise<void> {
    const { trail, vault } = this.services;
    assertOwnVariable(name, this.names());
    const before = this.stored.get(name);
    const { secret, ...found } = isAbsolute(location)
      ? await this.trySqlite(location)
      : await this.tryPostgres(name, location, password);
    const after = { id: name, workspace, ...found };
    const commit = () =>
      trail.change(
        { type: 'settings.changed', summary: `The database ${name} was saved.`, before, after, by },
        () => this.stored.put(after),
      );
    if (secret) await vault.set(secretOf(name), secret, commit);
    else {
      commit();
      await vault.delete(secretOf(name));
    }
    await this.changed(name);
  }

  async remove(name: string, by: Person): Promise<void> {
    this.services.trail.change(
      {
        type: 'settings.changed',
        summary: `The database ${name} was removed.`,
        before: this.stored.get(name),
        by,
      },
      () => this.stored.remove(name),
    );
    await this.changed(name);
    await this.services.vault.delete(secretOf(name));
  }

  async close(): Promise<void> {
    for (const pool of this.pools.values()) await (await pool).close();
  }

  private names(): string[] {
    return this.stored.all().map(({ id }) => id);
  }

  private passwordOf(id: string): string | undefined {
    return this.services.vault.get(secretOf(id), this.names().map(secretOf));
  }

  private async trySqlite(written: string) {
    const file = followLinks(written);
    if (below(this.services.dataFolder, file) !== undefined) {
      throw new ReinsError(
        'PROTECTED_PATH',
        `${written} is in Reins' own data folder, which no agent may use.`,
      );
    }
    // SQLite gives one message for a file that is missing, is a folder or may not be read.
    accessSync(file, constants.R_OK);
    if (!statSync(file).isFile()) throw new ReinsError('NOT_A_FILE', `${written} is not a file.`);
    await this.querySqlite(file, {
      sql: 'SELECT 1 FROM sqlite_schema',
      params: [],
      write: false,
      maxRows: 1,
      timeoutMs: 10 * SECOND,
    });
    return { engine: 'sqlite', location: file, privileged: false, secret: undefined } as const;
  }

  private async tryPostgres(name: string, written: string, password: string | undefined) {
    const url = URL.parse(written);
    if (!url || !/^postgres(ql)?:$/.test(url.protocol) || !url.hostname || !url.username) {
      throw new ReinsError(
        'INVALID_PARAMS',
        'Give the full path of a SQLite file, or a URL such as postgres://user@host/database.',
      );
    }
    const location = `postgres://${url.username}@${url.host}${url.pathname}`;
    // G7: a stored password is only ever sent where it was meant for.
    const kept =
      (this.stored.get(name)?.location ?? location) === location ? this.passwordOf(name) : undefined;
    const secret = password || unescape(url.password) || kept;
    const pool = await this.connect(location, secret);
    try {
      return { engine: 'postgres', location, privileged: await pool.isPrivileged(), secret } as const;
    } catch (error) {
      throw new ReinsError(
        'QUERY_FAILED',
        `${location} could not be used: ${messageOf(error) || 'it refused the connection'}`,
      );
    } finally {
      await pool.close();
    }
  }

  /** The file may be in a workspace, where it can be swapped for a link to another. */
  private querySqlite(file: string, query: Query, signal?: AbortSignal): Promise<Rows> {
    const { host, clock } = this.services;
    if (followLinks(file) !== file)
      throw new ReinsError(
        'NOT_A_FILE',
        `${file} has become a link. The user must save the connection again.`,
      );
    return querySqlite(join(host.buildFolder, 'main', 'sqlite-process.cjs'), file, query, clock, signal);
  }

  private async connect(location: string, password: string | undefined): Promise<Postgres> {
    return new (await import('./postgres')).Postgres(location, password, this.services.clock);
  }

  private async changed(name: string): Promise<void> {
    const pool = this.pools.get(name);
    this.pools.delete(name);
    this.onChange();
    await (await pool)?.close();
  }
}
