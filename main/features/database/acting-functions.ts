import type pg from 'pg';

/** Volatile, which only means that each call may give another answer. */
const HARMLESS =
  /^(random(_normal)?|clock_timestamp|timeofday|gen_random_\w+|uuidv[47]|uuid_generate_v[14](mc)?|currval|lastval|array_(sample|shuffle)|current_query|pg_sleep(_for|_until)?|pg_\w+_size|pg_(is_in_recovery|blocking_pids|lock_status|partition_\w+|sequence_last_value|get_\w+|show_\w+|stat_get_\w+|current_wal_\w+|last_\w+|prepared_xact|stat_statements(_info)?|jit_available))$/;

/** PostgreSQL refuses these itself in a read-only transaction, with a clearer message. */
const REFUSED_ANYWAY = /^(nextval|setval)$/;

/** Views and functions with these names. Handlers and trigger functions cannot be called from SQL. */
const DEFINITIONS = `
  SELECT proname AS name, provolatile = 'v' AS volatile,
    CASE WHEN lanname IN ('sql', 'plpgsql') THEN pg_get_functiondef(p.oid) END AS source
  FROM pg_catalog.pg_proc p JOIN pg_catalog.pg_language l ON l.oid = prolang
  WHERE lower(proname) = ANY($1) AND prorettype::regtype::text !~ '^(internal|(event_)?trigger|\\w+_handler)$'
  UNION ALL
  SELECT relname, false, pg_get_viewdef(oid) FROM pg_catalog.pg_class WHERE relkind = 'v' AND lower(relname) = ANY($1)`;

/**
 * A read-only transaction stops writes to tables, but not a function that ends a session, takes a lock or reaches
 * another server. This names what in a statement could do that, through views and other functions too. Every word
 * counts as a name, even in a string, so no way of quoting or commenting can hide one.
 */
export async function whatCouldAct(client: pg.PoolClient, sql: string): Promise<string | undefined> {
  const opening = sql.replace(/^(\s|;|--[^\r\n]*)*/, '');
  if (/^(do|call)\b/i.test(opening) || (opening.startsWith('/*') && /\b(do|call)\b/i.test(sql)))
    return 'a procedure';
  const seen = new Set<string>();
  for (let texts = [sql]; texts.length > 0;) {
    if (texts.some((text) => /\bU&"/i.test(text))) return 'a name that is written with escapes';
    const names = [...new Set(texts.flatMap(namesIn))].filter((name) => !seen.has(name));
    for (const name of names) seen.add(name);
    const { rows } = await client.query<{ name: string; volatile: boolean; source: string | null }>(
      DEFINITIONS,
      [names],
    );
    const acting = rows.find(({ name, volatile, source }) =>
      source === null
        ? volatile && !HARMLESS.test(name) && !REFUSED_ANYWAY.test(name)
        : /\bLANGUAGE plpgsql\b/.test(source) && /\bexecute\b/i.test(source),
    );
    if (acting) return `the function ${acting.name}`;
    texts = rows.flatMap(({ source }) => source ?? []);
  }
  return undefined;
}

function namesIn(text: string): string[] {
  const lower = text.toLowerCase();
  const words = lower.match(/[a-z_\u0080-\uffff][\w$\u0080-\uffff]*/g) ?? [];
  // A quoted name may hold anything.
  return [...words, ...lower.split('"').filter((piece) => piece.length < 64)].filter(
    (name) => !name.includes('\0'),
  );
}
