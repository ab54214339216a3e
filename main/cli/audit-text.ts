import type { ProvenBallot, Verification, VerifiedChain } from '../../shared/audit';
import type { EventPage, TraceFamily } from '../../shared/console/traces';
import { count } from '../../shared/count';
import type { Block } from '../../shared/preview';
import type { Trace } from '../../shared/trace';
import { changeOf, describeDecision, describeEffects } from '../storage/export/formats';
import { printable } from './terminal';

/** Local time with its offset. Swedish is the locale that writes dates as ISO does. */
function timeOf(iso: string): string {
  return new Date(iso).toLocaleString('sv-SE', { timeZoneName: 'longOffset' });
}

export function traceLine({ started_at, id, agent, status, summary, decision }: Trace): string {
  const by = decision ? ` (${decision.outcome} by ${decision.reviewer})` : '';
  return printable(`${timeOf(started_at)}  ${id}  ${status.padEnd(9)}  ${agent}: ${summary}${by}`);
}

export function describeEvent(event: EventPage['events'][number]): string {
  return printable(
    `${timeOf(event.at)}  ${event.type}  ${event.summary}${event.by ? ` (${event.by.reviewer})` : ''} ${changeOf(event)}`.trim(),
  );
}

export function describeTrace({ trace, content, parent, children }: TraceFamily, undoers: string[]): string {
  const { verdict, effects } = trace;
  const facts = {
    Session: `${trace.session}${trace.session_id ? ` (${trace.session_id})` : ''}`,
    Where: trace.scope,
    Intent: trace.intent,
    Verdict: verdict && `${verdict.effect}: ${verdict.reason}`,
    Decision: describeDecision(trace, timeOf),
    Failure: trace.code && `${trace.code}: ${trace.message}`,
    Changed: effects && describeEffects(effects).replaceAll('\n', ', '),
    Commits: effects?.commits?.map(({ hash, subject }) => `${hash} ${subject}`).join(', '),
    'Left out': effects?.left_out?.join(', '),
    Undone: undoers.length > 0 && `by ${undoers.join(', ')}`,
    Steps: trace.steps.map(({ name, at_ms }) => `${name} at ${at_ms} ms`).join(', '),
    Erased: trace.erased && `by ${trace.erased.reviewer} at ${timeOf(trace.erased.at)}`,
    Trace: trace.trace_id,
    Parent: parent?.id,
    Children: children.map(({ id }) => id).join(', '),
  };
  const lines = Object.entries(facts).flatMap(([name, value]) => (value ? `${name.padEnd(9)} ${value}` : []));
  const blocks = [...(content.preview ?? []), ...(content.output ?? []), ...(content.changes ?? [])].flatMap(
    (block) => ['', ...textOf(block).split('\n')],
  );
  return [
    traceLine(trace),
    ...[...lines, ...blocks].map((line) => line.split('\t').map(printable).join('\t')),
  ].join('\n');
}

function textOf(block: Block): string {
  if (block.kind === 'diff') return `${block.path} (${block.change})\n${block.patch}`;
  if (block.kind === 'facts') return block.rows.map((row) => row.join(': ')).join('\n');
  return block.kind === 'code' ? `${block.label}:\n${block.text}` : block.text;
}

export function describeVerification(
  {
    fault,
    records,
    fingerprint,
    unsigned,
    complete,
    prunedThrough,
    abridged,
    machine,
    ...team
  }: Verification,
  isTeamPinned = false,
): string {
  if (fault) return `FAILED. ${printable(fault.message)}`;
  return [
    `OK. ${count(records, 'record')} ${records === 1 ? 'verifies' : 'verify'}.`,
    `Signer's fingerprint: ${fingerprint}`,
    machine && `Made on: ${printable(machine)}`,
    complete === true &&
      `The bundle is complete: it holds ${team.chains ? 'all that the hub had' : 'the whole chain up to its export'}.`,
    complete === false &&
      'The bundle is a selection. Its records are genuine, but it cannot prove that nothing was left out.',
    abridged &&
      `Content was erased from, or left out of, ${count(abridged, 'record')}, for which only ${team.chains ? 'the signature of the device or the hub' : "the bundle's signature"} vouches.`,
    prunedThrough && `Records up to ${prunedThrough} were pruned under a signed marker.`,
    unsigned && `The last ${unsigned} are not yet covered by a checkpoint.`,
    ...describeTeam(team, isTeamPinned, fingerprint).map(printable),
  ]
    .filter(Boolean)
    .join('\n');
}

function describeTeam(
  { teams = [], ballots = [], chains = [], unproven = [] }: Partial<Verification>,
  isPinned: boolean,
  hub?: string,
): string[] {
  const nameOf = (id: string) => chains.findLast(({ device }) => device === id)?.name ?? id.slice(0, 12);
  const devices = chains.filter(({ device }) => device !== hub);
  const requests = new Map<string, ProvenBallot[]>();
  for (const ballot of ballots) {
    const request = ballot.device + ballot.trace;
    requests.set(request, [...(requests.get(request) ?? []), ballot]);
  }
  const describeRequest = (cast: ProvenBallot[]) => {
    const { at = '', device = '', trace, status, summary } = cast.at(-1) ?? {};
    const said = cast.map(
      ({ outcome, name, revokedSince }) =>
        `${outcome} by ${name}${revokedSince ? ' (whose passkey has since been revoked)' : ''}`,
    );
    return `  ${timeOf(at)}  ${chains.length > 0 ? `${nameOf(device)}  ` : ''}${trace}  ${status}  ${summary}: ${said.join(', ')}`;
  };
  return [
    ...teams.flatMap(({ id, name, origin }) => [`Team: ${name}, at ${origin}`, `Team's id: ${id}`]),
    ...(teams.length > 0 && !isPinned
      ? [
          'Anyone can found a team. Compare this id with the one that an admin gave you, or pass that as --team.',
        ]
      : []),
    ...(chains.length > 0
      ? [`Chains of devices, each signed by its device and countersigned by the hub: ${devices.length}`]
      : []),
    ...latestOf(devices.map(describeChain)),
    ...(teams.length > 0
      ? [`Requests with a ballot by a passkey on the roster, and what became of them: ${requests.size}`]
      : []),
    ...latestOf(
      [...requests.values()]
        .sort((a, b) => (a[0]?.at ?? '').localeCompare(b[0]?.at ?? ''))
        .map(describeRequest),
    ),
    ...devices.flatMap(({ name, cause, after, pruned }) => {
      if (cause !== 'fork' && cause !== 'gap') return [];
      const trouble =
        cause === 'fork'
          ? 'sent records that differ from those it had sent before'
          : 'left a gap in its records';
      return `WARNING. ${name} ${trouble}${pruned ? '' : `, and this chain goes on from its record ${after + 1}`}. The hub's own chain has the alert.`;
    }),
    ...unproven.map(
      ({ device, seq }) =>
        `WARNING. Record ${seq} of ${nameOf(device)} claims a ballot that nobody on this roster signed for it.`,
    ),
  ];
}

const describeChain = ({ device, name, owner, records, after, pruned, complete }: VerifiedChain) =>
  `  ${device.slice(0, 12)}  ${name} (${owner}): ${count(records, complete ? 'record' : 'chosen record')}${after > 0 ? `, after record ${after}${pruned ? ', up to which the hub has pruned' : ''}` : ''}`;

const MOST_LISTED = 50;
const latestOf = (lines: string[]) =>
  lines.length > MOST_LISTED
    ? [...lines.slice(-MOST_LISTED), `  These are ${MOST_LISTED} of them. --json lists all.`]
    : lines;
