import { clip } from '../../../shared/clip';
import type { FromDevice } from '../../../shared/team/wire';
import { VERSION } from '../../../shared/version';
import { systemName } from '../../platform/account';
import { homeFolder } from '../../platform/user-folders';
import type { Needs } from '../services';

const MOST_AGENTS = 500;

export interface Reporting extends Needs<'agents' | 'managed' | 'env'> {
  sandboxProblem: () => Promise<string | undefined>;
}

/** What the hub's page of devices shows of this one. */
export async function reportOf(
  { agents, managed, env, sandboxProblem }: Reporting,
  logProblem: string | undefined,
): Promise<FromDevice> {
  const sandbox = (await sandboxProblem()) === undefined;
  const policy = managed.view();
  const problem = policy?.problem ?? logProblem;
  return {
    type: 'report',
    version: VERSION,
    system: systemName(),
    home: homeFolder(env),
    policy: policy?.version ?? 0,
    problem: problem && clip(problem, 1900),
    sandbox,
    agents: agents
      .all()
      .slice(-MOST_AGENTS)
      .map((agent) => ({
        name: clip(agent.name, 90),
        hooks: agent.hookSeenAt !== undefined,
        mode: agents.modeOf(agent),
      })),
  };
}
