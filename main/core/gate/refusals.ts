import { ReinsError } from '../../../shared/errors';
import type { Decision } from '../../../shared/trace';
import type { Ruling } from '../policy/decide';

export function paused(): ReinsError {
  return new ReinsError('PAUSED', 'A person has paused all agents. Stop, and tell the user.');
}

export function lockedDuringPause(): ReinsError {
  return new ReinsError(
    'WORKSPACE_BUSY',
    'A suspended command is still at work in this workspace. Stop it in the banner, or resume the agents, and then try again.',
  );
}

export function deniedByPolicy({ verdict }: Ruling): ReinsError {
  return new ReinsError(
    'POLICY_DENIED',
    `${verdict.reason} Do not retry or work around it; tell the user if it is needed.`,
  );
}

export function deniedByPerson({ comment }: Decision, wasStale: boolean): ReinsError {
  const said = comment && `Their comment: ${comment}`;
  const told = wasStale
    ? ['Things changed while this waited, so the reviewer sent it back. Look again, then ask anew.', said]
    : ['The reviewer denied this.', said ?? 'Do not retry; ask the user what they want instead.'];
  return new ReinsError('REVIEWER_DENIED', told.filter(Boolean).join(' '), { comment });
}

export function stale(detail: string): ReinsError {
  return new ReinsError(
    'APPROVAL_STALE',
    `Things changed while this waited, so it did not run. ${detail} Look again, then ask anew.`,
  );
}
