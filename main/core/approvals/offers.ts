import type { Card } from '../../../shared/console/approvals';
import { isStricter } from '../../../shared/modes';
import type { Part } from '../../../shared/part';
import type { Person } from '../../../shared/trace';
import { decide, type PolicyContext } from '../policy/decide';
import type { Modes } from '../sessions/modes';
import type { Session } from '../sessions/session';

/** One wide permission that a card offers, so that a whole kind of request stops asking. */
export interface Offer extends NonNullable<Card['offer']> {
  take(by: Person): void;
}

/** Narrowest first. A sandboxed command can change any file of the workspace, so edits come with it. */
const MODE_OFFERS = [
  { id: 'edits', mode: 'acceptEdits', label: 'Allow all edits in this workspace, for this session' },
  { id: 'sandboxed', mode: 'auto', label: 'Allow all sandboxed commands and edits, for this session' },
] as const;

/** The narrowest mode that would have let this request run. Being a mode, it is shown and taken back in Sessions. */
export function modeOffer(
  modes: Modes,
  session: Session,
  parts: Part[],
  policy: PolicyContext,
): Offer | undefined {
  const offer = MODE_OFFERS.find(
    ({ mode }) =>
      isStricter(session.mode, mode) && decide(parts, { ...policy, mode }).verdict.effect === 'allow',
  );
  return (
    offer && {
      ...offer,
      take(by) {
        // Another card's offer may have given it more meanwhile.
        if (isStricter(session.mode, offer.mode)) modes.setForSession(session.id, offer.mode, by);
      },
    }
  );
}
