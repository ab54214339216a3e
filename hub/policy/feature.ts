import { judgeUnder } from '../../main/core/policy/managed-replay';
import type { ManagedTerms } from '../../main/core/policy/parse-managed';
import { type Judged, replay } from '../../main/core/policy/replay';
import type { Alert } from '../../shared/console/app';
import type { policyMethods } from '../../shared/console/hub/policy';
import type { workbenchMethods } from '../../shared/console/workbench';
import { jsonIn } from '../../shared/json';
import type { Teammate } from '../../shared/team/roster';
import { reportSchema } from '../../shared/team/wire';
import type { ListedTrace } from '../../shared/trace-key';
import type { Db } from '../database/schema';
import type { HubFeature, HubHandlers, Needs } from '../services';
import { problemsIn, refuseFaultyDraft } from './drafts';
import { shortagesIn } from './shortages';
import { policyDiff, termsOf, versionsIn, viewOf } from './versions';

const REPLAYED_TRACES = 10_000;

type Methods = typeof policyMethods & Pick<typeof workbenchMethods, 'policyProblems'>;

/** Shows the managed policy, and tries a draft of it. Publishing one is an entry in the team's log. */
export function startPolicy(
  { db, teamLog }: Needs<'db' | 'teamLog'>,
  trail: { recentTraces(limit: number): Promise<ListedTrace[]> },
): HubFeature {
  const methods: HubHandlers<Methods> = {
    managedPolicy: ({ version }) => viewOf(versionsIn(teamLog.entriesAfter(0)), version),
    policyProblems: ({ text }) => problemsIn(text),
    async tryPolicy({ text }) {
      refuseFaultyDraft(text);
      const { policy: inForce, head, people } = teamLog.team;
      const against = inForce?.version ?? 0;
      const traces = await trail.recentTraces(REPLAYED_TRACES);
      const homes = await homesOf(db, traces);
      const under = (terms: ManagedTerms | undefined) => {
        const judge = judgeUnder(terms);
        return (trace: Judged<ListedTrace>) => judge(trace, homes.get(trace.source?.device));
      };
      const draft = termsOf({ text, version: against + 1 });
      return {
        against,
        head,
        diff: policyDiff(inForce, text),
        warnings: shortagesIn(draft?.rules ?? [], people).map(({ message }) => message),
        replay: await replay(traces, under(termsOf(inForce)), under(draft)),
      };
    },
  };

  let parsed: ManagedTerms | undefined;
  function alerts({ role }: Teammate): Alert[] {
    if (role !== 'admin') return [];
    const { policy, people } = teamLog.team;
    if (parsed?.version !== policy?.version) parsed = termsOf(policy);
    const first = shortagesIn(parsed?.rules ?? [], people).find(({ blocksEveryone }) => blocksEveryone);
    if (!first) return [];
    const message = `${first.message} Add reviewers, or change the managed policy.`;
    return [{ id: 'too-few-reviewers', message, to: { screen: 'rules' }, advisory: true }];
  }
  return { methods, alerts };
}

/** What `~` means on each device that these traces came from. */
async function homesOf(db: Db, traces: ListedTrace[]): Promise<Map<string | undefined, string | undefined>> {
  const ids = [...new Set(traces.flatMap(({ source }) => source?.device ?? []))];
  const devices =
    ids.length === 0
      ? []
      : await db.selectFrom('devices').select(['id', 'report']).where('id', 'in', ids).execute();
  return new Map(
    devices.map(({ id, report }) => [id, reportSchema.safeParse(jsonIn(report ?? '')).data?.home]),
  );
}
