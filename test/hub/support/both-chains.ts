import { join } from 'node:path';
import Database from 'better-sqlite3';
import { sha256 } from '../../../main/base/digest.ts';
import { query } from './hub.ts';

const lineOf = ({ seq, link, record }) => `${seq} ${link} ${sha256(record)}`;

/** Every record that the hub has of a device, in the order of arrival, whichever branch it is on. */
export async function chainOnHub(database: string, device: string) {
  const rows = await query(
    database,
    'select r.seq, r.link, record from trail_records r join trail_chains c on c.id = chain where device = $1 order by place',
    [device],
  );
  return rows.map(lineOf);
}

/** What the hub should have of the device with this data folder: its records from its joining, up to `through`. */
export function chainOnDevice(dataDir: string, through: number) {
  const db = new Database(join(dataDir, 'reins.db'), { readonly: true });
  const joined = `select min(seq) from events where record ->> 'type' = 'team.joined'`;
  const rows = db
    .prepare(`select * from events where seq between (${joined}) and ? order by seq`)
    .all(through);
  db.close();
  return rows.map(lineOf);
}
