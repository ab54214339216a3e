import type { Block } from '../../../shared/preview';
import type { Teammate } from '../../../shared/team/roster';
import { type Team, teammate } from '../../../shared/team/team';
import type { ManagedTerms } from '../../core/policy/parse-managed';

const MOST_NAMED = 20;

/** What joining means, for the card that asks. */
export function joinPreview(team: Team, owner: string, terms: ManagedTerms | undefined): Block[] {
  const { name, origin, people, policy } = team;
  const ownerName = teammate(team, owner)?.name ?? '';
  const having = (...roles: Teammate['role'][]) => people.filter(({ role }) => roles.includes(role));
  const reviewers = having('reviewer', 'admin').filter(({ id }) => id !== owner);
  const content = terms?.sendContent
    ? "They are sent too, since the team's policy asks for them."
    : "They are not sent, unless a later version of the team's policy asks for them.";
  const warning =
    policy && !terms
      ? "This version of Reins cannot read the team's policy, so nothing will run here until you update Reins."
      : `Join only if you are ${ownerName} and expected this. That person can then approve, from the hub, whatever an agent asks here.`;
  return [
    { kind: 'warning', text: warning },
    {
      kind: 'facts',
      rows: [
        ['Team', `${name}, at ${origin}`],
        ['Whose device it will be', ownerName],
        [
          'What will be sent',
          "Every record of the audit trail from now on, with secrets masked: commands, paths, verdicts and decisions. Each waiting request with its preview and your prompt. This machine's name, its home folder, its agents, and the addresses of their repositories.",
        ],
        ['Diffs and output', content],
        ['Who can read it', namesOf(having('admin', 'auditor'))],
        ['Who can decide', `${ownerName}. Where a rule requires reviewers: ${namesOf(reviewers)}.`],
        ['Admins', `${namesOf(having('admin'))}. They can change these people, and the policy.`],
        [
          'Managed policy',
          'Its deny and ask rules stand above yours, and it can forbid modes and require the sandbox. Its allow rules wait until you accept them.',
        ],
        ['Leaving', 'At any time, in Settings. The team is told, and keeps what was sent.'],
      ],
    },
    ...(policy
      ? [{ kind: 'code', label: `Managed policy v${policy.version}`, text: policy.text } as const]
      : []),
  ];
}

function namesOf(people: Teammate[]): string {
  const named = people.slice(0, MOST_NAMED).map(({ name }) => name);
  const others = people.length - named.length;
  return [...named, ...(others > 0 ? [`and ${others} more`] : [])].join(', ') || 'nobody yet';
}
