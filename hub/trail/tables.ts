import type { Generated } from 'kysely';
import type { AlertKind, BranchCause } from '../../shared/audit';
import type { Migration } from '../database/migration';

/** What stands in place of a device's id for the hub's own chain. */
export const HUB = 'hub';

/** An unbroken run of one device's records. A fork or a gap begins another, and the latest one is the device's. */
export interface ChainRow {
  id: Generated<number>;
  device: string;
  key: string;
  name: string;
  person: string;
  cause: BranchCause | null;
  /** What its first stored record follows. Retention moves it on, and then sets `pruned`. */
  after_seq: number;
  after_link: string;
  pruned: Generated<boolean>;
  /** The hub signs where it starts and why, so that nobody with only the database can cut off its past. */
  start_signature: string;
  seq: number;
  link: string;
  /** JSON: each trace that has not ended, with the place of its latest record. */
  open: Generated<string>;
}

/** The evidence: the very bytes that a device hashed. */
export interface RecordRow {
  month: number;
  place: number;
  chain: number;
  seq: number;
  link: string;
  record: Uint8Array;
  /** The hash that the link was made from, where `record` is a stand-in. */
  digest: string | null;
  content: Uint8Array | null;
  /** The last record of a batch has the device's checkpoint and the hub's countersignature. */
  signature: string | null;
  countersignature: string | null;
}

/** A finding aid, and no evidence. It has a row for each event, and for the latest record of each trace. */
export interface IndexRow {
  month: number;
  place: number;
  chain: number;
  seq: number;
  /** By the device's clock. */
  at: number;
  kind: 'ended' | 'open' | 'event';
  /** Whose device it was. */
  person: string;
  /** The people whose ballots it holds. */
  deciders?: string[];
  id?: string;
  tree?: string;
  parent?: string;
  session?: string;
  agent?: string;
  scope?: string;
  workspace?: string;
  repository?: string;
  authority?: string;
  verdict?: string;
  status?: string;
  reviewers?: string[];
  waited?: number;
  bucket?: number | null;
  words?: string;
  /** JSON that a list shows in place of a record that is very large, or that cannot be read. */
  brief?: string;
  /** See `terms.ts`. */
  terms: number[];
}

export interface FacetRow {
  month: number;
  device: string;
  person: string;
  term: number;
  facet: string;
  value: string;
}

export interface SessionRow {
  device: string;
  id: string;
  person: string;
  name: string;
  workspace: string | null;
  repository: string | null;
  model: string | null;
  turns: number;
  actions: number;
  denied: number;
  started_at: number;
  last_active_at: number;
  /** How many of its records have been erased. */
  erasures: number;
  /** Of its latest record. */
  place: number;
}

export interface TrailTables {
  trail_months: { month: number };
  trail_chains: ChainRow;
  trail_records: RecordRow;
  trail_index: IndexRow;
  trail_facets: FacetRow;
  trail_sessions: SessionRow;
  trail_alerts: {
    id: Generated<number>;
    device: string;
    name: string;
    person: string;
    /** The same trouble has the same mark, however often it is seen. */
    mark: string;
    kind: AlertKind;
    message: string;
    at: number;
    acknowledged_at: number | null;
    acknowledged_by: string | null;
    note: string | null;
  };
  /** A person's latest export, until it is downloaded. */
  trail_exports: {
    person: string;
    id: string;
    token: string | null;
    choice: string;
    expires_at: number;
    error: string | null;
  };
}

/** These have a partition for each month in which records arrived. */
export const PARTITIONED = ['trail_records', 'trail_index', 'trail_facets'] as const;

const statements = [
  'CREATE SEQUENCE trail_places',
  'CREATE TABLE trail_months (month integer PRIMARY KEY)',
  `CREATE TABLE trail_chains (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    device text NOT NULL, key text NOT NULL, name text NOT NULL, person text NOT NULL, cause text,
    after_seq bigint NOT NULL, after_link text NOT NULL, pruned boolean NOT NULL DEFAULT false,
    start_signature text NOT NULL, seq bigint NOT NULL, link text NOT NULL, open text NOT NULL DEFAULT '[]'
  ) WITH (fillfactor = 50)`,
  'CREATE INDEX ON trail_chains (device, id)',
  `CREATE TABLE trail_records (
    month integer NOT NULL, chain integer NOT NULL, place bigint NOT NULL, seq bigint NOT NULL, link text NOT NULL,
    record bytea NOT NULL, digest text, content bytea, signature text, countersignature text,
    PRIMARY KEY (chain, seq, month)
  ) PARTITION BY LIST (month)`,
  `CREATE TABLE trail_index (
    month integer NOT NULL, chain integer NOT NULL, place bigint NOT NULL, seq bigint NOT NULL, at bigint NOT NULL,
    waited double precision, bucket integer, kind text NOT NULL, person text NOT NULL, deciders text[],
    id text, tree text, parent text, session text, agent text, scope text, workspace text, repository text,
    authority text, verdict text, status text, reviewers text[], words text, brief text, terms integer[] NOT NULL
  ) PARTITION BY LIST (month)`,
  'CREATE INDEX ON trail_index (place)',
  // Every search reads the whole of the pending list, so it is kept short.
  'CREATE INDEX ON trail_index USING gin (terms) WITH (gin_pending_list_limit = 1024)',
  `CREATE TABLE trail_facets (
    month integer NOT NULL, term integer NOT NULL, device text NOT NULL, person text NOT NULL,
    facet text NOT NULL, value text NOT NULL,
    PRIMARY KEY (person, device, term, month)
  ) PARTITION BY LIST (month)`,
  `CREATE TABLE trail_sessions (
    device text, id text, person text NOT NULL, name text NOT NULL, workspace text, repository text, model text,
    turns integer NOT NULL, erasures integer NOT NULL, actions bigint NOT NULL, denied bigint NOT NULL,
    started_at bigint NOT NULL, last_active_at bigint NOT NULL, place bigint NOT NULL,
    PRIMARY KEY (id, device)
  )`,
  'CREATE INDEX ON trail_sessions (place)',
  'CREATE INDEX ON trail_sessions (person)',
  `CREATE TABLE trail_alerts (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    device text NOT NULL, name text NOT NULL, person text NOT NULL,
    mark text NOT NULL, kind text NOT NULL, message text NOT NULL, at bigint NOT NULL,
    acknowledged_at bigint, acknowledged_by text, note text,
    UNIQUE (device, mark)
  )`,
  `CREATE TABLE trail_exports (
    person text PRIMARY KEY, id text NOT NULL, token text UNIQUE, choice text NOT NULL, expires_at bigint NOT NULL,
    error text
  )`,
];

export const trailMigrations: Migration[] = [{ name: 'trail-1', statements }];
