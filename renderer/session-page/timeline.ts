import type { SessionAction, TurnView } from '../../shared/console/session-page';

export const SHOWN = ['Everything', 'Changes', 'Decisions and problems'] as const;
export type Shown = (typeof SHOWN)[number];

export type Row = { key: string } & (
  | { kind: 'prompt'; turn: TurnView; actions: SessionAction[] }
  | { kind: 'action'; action: SessionAction; inRun?: true }
  | { kind: 'reads'; actions: SessionAction[] }
  | { kind: 'end'; turn: TurnView }
);

interface View {
  shown: Shown;
  /** The keys of the rows that the person has opened or closed. A turn starts open, and a run of reads closed. */
  toggled: ReadonlySet<string>;
}

const FILTERS: Record<Shown, (action: SessionAction) => boolean> = {
  Everything: () => true,
  Changes: ({ changed }) => changed,
  'Decisions and problems': ({ decision, status }) =>
    decision !== undefined || !['ok', 'running'].includes(status),
};

/** A read that was refused, failed or needed a person is worth its own row. */
const isPlainRead = ({ onlyReads, status, decision }: SessionAction) =>
  onlyReads && status === 'ok' && !decision;

/** A session as a flat list, in the order in which things were asked for. */
export function rowsOf(turns: TurnView[], actions: SessionAction[], view: View): Row[] {
  const known = new Set(turns.map(({ number }) => number));
  // What a person does has no turn of its own, so it goes by its time.
  const turnOf = ({ turn, at, from }: SessionAction) =>
    from === 'person'
      ? turns.findLast(({ startedAt }) => startedAt <= at)?.number
      : known.has(turn ?? 0)
        ? turn
        : undefined;
  const byTurn = new Map(
    [undefined, ...known].map((turn): [number | undefined, SessionAction[]] => [turn, []]),
  );
  for (const action of actions.toSorted((a, b) => a.at - b.at)) byTurn.get(turnOf(action))?.push(action);

  return [
    ...actionRows(byTurn.get(undefined) ?? [], view),
    ...turns.flatMap((turn): Row[] => {
      const own = byTurn.get(turn.number) ?? [];
      const prompt: Row = { kind: 'prompt', key: `turn ${turn.number}`, turn, actions: own };
      if (view.toggled.has(prompt.key)) return [prompt];
      const { endedAt } = turn;
      if (endedAt === undefined || view.shown !== 'Everything') return [prompt, ...actionRows(own, view)];
      const [during, after] = [own.filter(({ at }) => at <= endedAt), own.filter(({ at }) => at > endedAt)];
      const end: Row = { kind: 'end', key: `end ${turn.number}`, turn };
      return [prompt, ...actionRows(during, view), end, ...actionRows(after, view)];
    }),
  ];
}

function actionRows(actions: SessionAction[], { shown, toggled }: View): Row[] {
  const runs: [SessionAction, ...SessionAction[]][] = [];
  for (const action of actions.filter(FILTERS[shown])) {
    const last = runs.at(-1);
    if (last && isPlainRead(last[0]) && isPlainRead(action)) last.push(action);
    else runs.push([action]);
  }
  return runs.flatMap((run): Row[] => {
    const [first] = run;
    if (run.length === 1) return [{ kind: 'action', key: first.id, action: first }];
    const reads: Row = { kind: 'reads', key: `reads ${first.id}`, actions: run };
    if (!toggled.has(reads.key)) return [reads];
    return [reads, ...run.map((action): Row => ({ kind: 'action', key: action.id, action, inRun: true }))];
  });
}
