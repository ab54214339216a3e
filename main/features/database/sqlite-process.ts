// One query, in a process of its own: nothing else can stop SQLite in the middle of a statement.
import { json } from 'node:stream/consumers';
import Database from 'better-sqlite3';
import { messageOf } from '../../../shared/errors';
import { type Query, READ_ONLY_ADVICE, type Rows, withinLimits } from './query';

function run({ file, sql, params, write, maxRows }: Query & { file: string }): Rows {
  const db = new Database(file, { readonly: !write, fileMustExist: true }).defaultSafeIntegers();
  // Inside a transaction, VACUUM INTO cannot write another file.
  db.exec('PRAGMA trusted_schema = OFF; BEGIN');
  const statement = db.prepare<unknown[], unknown[]>(sql);
  if (!statement.readonly && !write) throw new Error(READ_ONLY_ADVICE);
  if (statement.readonly && !statement.reader)
    throw new Error('A statement must read rows or change data. ATTACH and transactions are not available.');

  const values = params.map((value) =>
    typeof value === 'boolean' || Number.isSafeInteger(value) ? BigInt(value ?? 0) : value,
  );
  const columns = statement.reader ? statement.columns().map(({ name }) => name) : [];
  if (!statement.reader) statement.run(...values);
  const found = withinLimits(statement.reader ? statement.raw().iterate(...values) : [], maxRows);
  const rows_changed = write ? Number(db.prepare('SELECT changes()').pluck().get()) : undefined;
  db.exec('COMMIT').close();
  return { columns, ...found, rows_changed };
}

// The parent sends what `Query` describes.
void json(process.stdin)
  .then((query) => console.log(JSON.stringify(run(query as Query & { file: string }))))
  .catch((error: unknown) => {
    console.error(messageOf(error));
    process.exitCode = 1;
  });
