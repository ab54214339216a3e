import type { RollbackPreview, Work } from '../../../shared/console/history';
import type { Trace } from '../../../shared/trace';
import type { TrailReader } from '../../storage/chain/trail-reader';

const PAGE = 500;
const MOST_PAGES = 20;
const MOST_LISTED = 100;

/** These act on something other than the workspace's files. A query or a request is among them only if it may write. */
const ACTS_ELSEWHERE =
  /^(http\/|database\/|mcp\/|surface\/invoke|dom\/element\/(click|style)|storage\/local\/set|tool\/memory\/save)/;

/** What some work did that no rollback reaches, as the trail tells it. */
export async function lastingEffects(
  work: Work,
  reader: TrailReader,
): Promise<Pick<RollbackPreview, 'lasting' | 'notes'>> {
  const { traces, complete } = await tracesOf(work, reader);
  const ran = traces.filter(({ steps }) => steps.some(({ name }) => name === 'started')).reverse();
  const bySummary = new Map(
    ran.filter(isLasting).map(({ id, summary }) => [summary, { trace: id, summary }]),
  );
  const unconfined = ran.filter(isUnconfined).length;
  const notes = [
    bySummary.size > MOST_LISTED &&
      `${bySummary.size - MOST_LISTED} more actions outside the workspace are not listed.`,
    unconfined > 0 &&
      `${unconfined === 1 ? 'One command' : `${unconfined} commands`} ran outside the sandbox. Whatever changed outside the workspace stays changed.`,
    !complete &&
      `Only the session's last ${PAGE * MOST_PAGES} actions were searched for pushes and requests.`,
  ];
  return {
    lasting: [...bySummary.values()].slice(0, MOST_LISTED),
    notes: notes.filter((note) => note !== false),
  };
}

/** Latest first. */
async function tracesOf(
  { trace, session, since }: Work,
  reader: TrailReader,
): Promise<{ traces: Trace[]; complete: boolean }> {
  if (trace !== undefined) {
    const family = await reader.find(trace);
    return { traces: family ? [...family.children.toReversed(), family.trace] : [], complete: true };
  }
  const traces: Trace[] = [];
  let before: number | undefined;
  for (let pages = 0; pages < MOST_PAGES; pages++) {
    const page = await reader.page(PAGE, before, { session, from: since });
    traces.push(...page.traces);
    if ((before = page.next) === undefined) break;
  }
  return { traces, complete: before === undefined };
}

function isLasting({ action, parts = [], runner, effects }: Trace): boolean {
  const pushes = parts.some(({ fields, aliases }) =>
    [...(fields.cmd ?? []), ...(aliases?.cmd ?? [])].some((line) =>
      /^(git push|(npm|pnpm|yarn|cargo) publish|docker push|gh \w+ (create|merge|close|delete|comment|edit))\b/.test(
        line,
      ),
    ),
  );
  const onlyReads =
    parts.length > 0 &&
    parts.every(({ kind, fields }) => kind === 'read' || /^(GET|HEAD)$/.test(fields.method?.[0] ?? ''));
  const editsOutside = runner === 'client' && action.startsWith('tool/file/') && effects?.complete === false;
  const callsServer = parts.some(
    ({ fields }) => action === 'tool/client/call' && fields.tool?.[0]?.startsWith('mcp'),
  );
  return pushes || editsOutside || callsServer || (ACTS_ELSEWHERE.test(action) && !onlyReads);
}

function isUnconfined({ action, parts = [] }: Trace): boolean {
  return action === 'tool/exec/shell' && parts.some(({ kind }) => kind === 'shell');
}
