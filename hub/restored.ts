import type { Needs } from './services';

/**
 * A backup holds sign-ins, invitations and undelivered approvals that may have been ended, used or taken back since.
 * Nothing says which, so all of them end.
 */
export function endWhatBackupRevived({ db, recordEvent }: Needs<'db' | 'recordEvent'>): Promise<void> {
  return db.transaction().execute(async (transaction) => {
    for (const table of ['sign_ins', 'invitations', 'device_invitations'] as const)
      await transaction.deleteFrom(table).execute();
    await transaction
      .deleteFrom('ballots')
      .where('state', '=', 'held')
      .where('outcome', '=', 'approved')
      .execute();
    const summary = 'was restored from a backup, and ended every sign-in and invitation';
    await recordEvent({ kind: 'restored', summary }, transaction);
  });
}
