import type { AuditRecord } from '../../shared/audit';
import { countersignStatement } from '../../shared/team/wire';
import { GENESIS, nextLink } from '../../main/storage/chain/chain';
import { fingerprintOf } from '../../main/storage/chain/signer';
import type { Db } from '../database/schema';
import type { HubEvent, RecordEvent } from '../events';
import type { Needs } from '../services';
import { Additions } from './additions';
import { beginChain, currentChains, lockOwnChain } from './chains';
import { takePlaces } from './places';
import { HUB } from './tables';

/** The hub's own events form one chain, whichever process records them. It is stored, searched and exported as a device's is. */
export function ownChain({ db, signer, clock }: Needs<'db' | 'signer' | 'clock'>): RecordEvent {
  const hub = { id: HUB, key: signer.publicKey, name: 'The hub', owner: '' };

  async function append(trx: Db, { kind, by, summary, detail }: HubEvent): Promise<void> {
    await lockOwnChain(trx);
    const now = clock.now();
    const chain = (await currentChains(trx, [HUB])).get(HUB) ?? (await beginChain(trx, signer, hub, GENESIS));
    const record = JSON.stringify({
      type: `hub.${kind}`,
      summary: `${by?.name ?? hub.name} ${summary}.`,
      by: by && { reviewer: by.name, os_account: '', channel: 'hub' },
      after: by ? { actor: by.id, ...detail } : detail,
      at: new Date(now).toISOString(),
    } satisfies AuditRecord);
    const head = { seq: chain.seq + 1, link: nextLink(chain.link, chain.seq + 1, record) };
    const addition = {
      chain,
      records: [{ ...head, record }],
      signature: signer.signHead('checkpoint', head).signature,
      countersignature: signer.sign(countersignStatement(fingerprintOf(hub.key), head)),
    };
    await new Additions([addition], await takePlaces(trx, 1, now), now).insert(trx);
  }

  return (event, within) =>
    within?.isTransaction ? append(within, event) : db.transaction().execute((trx) => append(trx, event));
}
