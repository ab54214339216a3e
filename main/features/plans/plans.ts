import { ReinsError } from '../../../shared/errors';
import { formatBytes, KiB } from '../../../shared/limits';
import { modeChoice } from '../../../shared/modes';
import type { Block } from '../../../shared/preview';
import { sha256 } from '../../base/digest';
import { diffBlock } from '../../core/approvals/diff';
import type { Context, Executor } from '../../core/gate/executor';
import type { Redactor } from '../../core/secrets/redactor';
import type { Modes } from '../../core/sessions/modes';
import type { Session } from '../../core/sessions/session';
import type { Collection } from '../../storage/state';

const LARGEST_PLAN = 12 * KiB;

export interface Draft {
  /** Its session's id. */
  id: string;
  text: string;
  revision: number;
}

/** Each planning session's plan, and the way out of plan mode. */
export class Plans {
  private readonly seen = new WeakMap<Session, Draft>();

  constructor(
    private readonly drafts: Collection<Draft>,
    private readonly modes: Modes,
    private readonly redactor: Redactor,
  ) {}

  readonly read: Executor<'tool/plan/read'> = (_, context) => {
    const session = planning(context);
    const { text = '', revision = 0 } = this.drafts.get(session.id) ?? {};
    return {
      summary: 'read its plan',
      parts: [{ action: 'tool/plan/read', kind: 'read', fields: {} }],
      prepare: () => ({ run: () => ({ data: { plan: text, revision } }) }),
    };
  };

  readonly write: Executor<'tool/plan/write'> = ({ plan }, context) => {
    const session = planning(context);
    if (Buffer.byteLength(plan) > LARGEST_PLAN)
      throw new ReinsError('LIMIT_EXCEEDED', `A plan is at most ${formatBytes(LARGEST_PLAN)}. Shorten it.`);
    // Masked, it would not be the plan that the agent goes on to follow.
    if (this.redactor.maskFor(session.workspace?.root)(plan) !== plan) {
      throw new ReinsError(
        'SENSITIVE_CONTENT',
        'The plan holds a secret, and was not saved. Refer to the secret by its name.',
      );
    }
    const run = () => {
      const revision = (this.drafts.get(session.id)?.revision ?? 0) + 1;
      this.drafts.put({ id: session.id, text: plan, revision });
      return { data: { revision } };
    };
    return {
      summary: 'write its plan',
      parts: [{ action: 'tool/plan/write', kind: 'read', fields: {} }],
      prepare: () => ({ preview: () => [{ kind: 'markdown', text: plan }], run }),
    };
  };

  readonly exit: Executor<'tool/plan/exit'> = (_, context) => {
    const session = planning(context);
    const draft = this.drafts.get(session.id);
    if (!draft) throw new ReinsError('NOT_FOUND', 'There is no plan yet. Call write_plan first.');
    const modes = this.modes.available.filter((mode) => mode !== 'plan');
    return {
      summary: `leave plan mode, with revision ${draft.revision} of its plan`,
      parts: [
        {
          action: 'tool/plan/exit',
          kind: 'read',
          fields: {},
          alwaysAsk: [{ reason: 'Leaving plan mode always asks.' }],
        },
      ],
      prepare: () => ({
        preview: () => this.show(session, draft),
        basis: { state: `${draft.revision} ${sha256(draft.text)}` },
        choices: {
          label: 'Continue in',
          options: modes.map(modeChoice),
        },
        run: ({ decision }) => {
          const mode = modes.find((offered) => offered === decision?.choice);
          if (!mode || !decision) throw new ReinsError('POLICY_DENIED', 'Only a person can end plan mode.');
          const { reviewer, os_account, channel } = decision;
          this.modes.setForSession(session.id, mode, { reviewer, os_account, channel });
          return {
            data: {
              mode,
              revision: draft.revision,
              message: `The plan is approved. Carry it out, in mode ${mode}.`,
            },
          };
        },
      }),
    };
  };

  private show(session: Session, draft: Draft): Block[] {
    const earlier = this.seen.get(session);
    this.seen.set(session, draft);
    const plan: Block = { kind: 'markdown', text: draft.text };
    if (!earlier || earlier.text === draft.text) return [plan];
    return [
      diffBlock(
        `The plan, since revision ${earlier.revision}`,
        Buffer.from(`${earlier.text}\n`),
        Buffer.from(`${draft.text}\n`),
      ),
      plan,
    ];
  }
}

export const isPlanning = ({ mode, readOnly }: Session) => mode === 'plan' && !readOnly;

function planning({ session }: Context): Session {
  if (isPlanning(session)) return session;
  throw new ReinsError('POLICY_DENIED', 'The plan tools work only in plan mode.');
}
