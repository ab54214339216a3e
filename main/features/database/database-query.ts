import { ReinsError } from '../../../shared/errors';
import { formatBytes, SECOND } from '../../../shared/limits';
import type { Block } from '../../../shared/preview';
import type { Executor } from '../../core/gate/executor';
import type { Databases } from './databases';
import { MOST_RESULT_BYTES } from './query';

const DEFAULTS = { rows: 1000, timeoutS: 15 };

export const databaseQuery =
  (databases: Databases): Executor<'database/query'> =>
  (
    {
      connection: wanted,
      sql,
      params = [],
      write = false,
      max_rows = DEFAULTS.rows,
      timeout_s = DEFAULTS.timeoutS,
    },
    { session },
  ) => {
    const open = databases.openTo(session.workspace?.root);
    const [connection, another] = open.filter(
      ({ id }) => wanted === undefined || id === wanted.toLowerCase(),
    );
    if (!connection || another) {
      const choices = open.map(({ id, engine }) => `${id} (${engine})`).join(', ');
      throw new ReinsError(
        'INVALID_PARAMS',
        choices
          ? `Set connection to one of: ${choices}.`
          : 'No database is set up. The user can add one in Settings.',
      );
    }
    const { id, location, privileged } = connection;
    const access = write ? 'write' : 'read';
    const note =
      privileged && !write
        ? "This connection's role is privileged, so even a read-only query can act on the server."
        : undefined;
    const statement: Block[] = [
      { kind: 'code', label: `${write ? 'Write to' : 'Read from'} ${location}`, text: sql },
      ...(params.length > 0
        ? [{ kind: 'code', label: 'Parameters', text: JSON.stringify(params, null, 2) } as const]
        : []),
    ];
    return {
      summary: `${write ? 'change' : 'query'} the database ${id}: ${sql}`,
      parts: [
        {
          action: 'database/query',
          kind: write || privileged ? 'other' : 'read',
          fields: { connection: [id], access: [access] },
          suggest: { connection: id, access },
          note,
        },
      ],
      effect: access,
      pool: 'database',
      prepare: () => ({
        preview: () => statement,
        basis: { state: location },
        async run({ signal }) {
          const found = await databases.query(
            connection,
            { sql, params, write, maxRows: max_rows, timeoutMs: timeout_s * SECOND },
            signal,
          );
          const cut = found.truncated && {
            message: `There are more rows than the limit of ${max_rows}, or ${formatBytes(MOST_RESULT_BYTES)}.`,
          };
          const rows: [string, string][] = [
            [write ? 'Rows changed' : 'Rows returned', String(found.rows_changed ?? found.rows.length)],
          ];
          return {
            data: { ...found, ...cut },
            output: [...(write || privileged ? [] : statement), { kind: 'facts', rows }],
          };
        },
      }),
    };
  };
