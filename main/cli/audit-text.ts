import type { Verification } from '../../shared/audit';
import type { EventPage, TraceFamily } from '../../shared/console/traces';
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

export function describeVerification({
  fault,
  records,
  fingerprint,
  unsigned,
  complete,
  prunedThrough,
  abridged,
  machine,
}: Verification): string {
  if (fault) return `FAILED. ${fault.message}`;
  return [
    `OK. ${records} records verify.`,
    `Signer's fingerprint: ${fingerprint}`,
    machine && `Made on: ${printable(machine)}`,
    complete === true && 'The bundle is complete: it holds the whole chain up to its export.',
    complete === false &&
      'The bundle is a selection. Its records are genuine, but it cannot prove that nothing was left out.',
    abridged &&
      `Content was erased from, or left out of, ${abridged} records, for which only the bundle's signature vouches.`,
    prunedThrough && `Records up to ${prunedThrough} were pruned under a signed marker.`,
    unsigned && `The last ${unsigned} are not yet covered by a checkpoint.`,
  ]
    .filter(Boolean)
    .join('\n');
}
