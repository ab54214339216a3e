import type { Work } from '../../../shared/console/history';
import { ReinsError } from '../../../shared/errors';
import type { Catalog } from '../../core/gate/catalog';
import type { Inspection, Outcome, Run } from '../../core/gate/executor';
import type { Answers } from './engine/rollbacks';
import type { HistoryThread } from './history-thread';
import type { News } from './news';
import { named } from './words';

/** The two actions by which a person takes work back. */
export function takingBack(history: HistoryThread, news: News, onChange: () => void): Catalog {
  async function run(work: Work, answers: Answers, { traceId, sessionId }: Run): Promise<Outcome> {
    const { failures, count, ...observed } = await history
      .call('rollBack', { trace: traceId, session: sessionId }, work, answers)
      .finally(onChange);
    const paths = observed.effects.files.map(({ path }) => path);
    if (sessionId !== undefined && paths.length > 0) news.add(sessionId, paths);
    const reasons = named(
      failures.map(({ path, reason }) => `${path} (${reason})`),
      5,
    );
    return {
      ...observed,
      data: { trace: traceId, files: count },
      error:
        failures.length > 0
          ? new ReinsError('FILE_CHANGED', `Not all could be restored: ${reasons}.`)
          : undefined,
    };
  }
  const inspection = (summary: string, work: Work, answers: Answers): Inspection => ({
    summary: work.paths ? `${summary} to ${named(work.paths, 5)}` : summary,
    parts: [],
    exclusive: true,
    prepare: () => ({ run: (given) => run(work, answers, given) }),
  });
  return {
    'tool/file/undo': {
      person: ({ trace, paths, keep = [], restore = [] }) =>
        inspection(
          `undo the changes of ${trace}`,
          { trace, paths },
          { keep, restore, named: paths !== undefined },
        ),
    },
    'tool/file/rollback': {
      person: ({ keep = [], restore = [], ...work }) =>
        inspection(`roll back the session's ${work.since === undefined ? '' : 'later '}changes`, work, {
          keep,
          restore,
        }),
    },
  };
}
