import { MINUTE } from '../../shared/limits';
import { Approvals } from '../core/approvals/approvals';
import { Calls } from '../core/gate/calls';
import { Gate } from '../core/gate/gate';
import { Judge } from '../core/gate/judge';
import { LoopGuard } from '../core/gate/loop-guard';
import { Scheduler } from '../core/gate/scheduler';
import { Grants } from '../core/policy/grants';
import { Policies } from '../core/policy/policies';
import { Agents } from '../core/sessions/agents';
import { Sessions } from '../core/sessions/sessions';
import { Workspaces } from '../core/sessions/workspaces';
import { buildExecutors } from './executors';
import type { Defer, Options } from './options';
import type { Records } from './records';

export type Road = ReturnType<typeof buildRoad>;

/** The gate and all that it consults. */
export function buildRoad(options: Options, records: Records, defer: Defer) {
  const { host, clock, dataFolder, state, keys, redactor, changes, trail, reader, preferences } = records;
  const workspaces = new Workspaces(state.collection('workspace'), trail, changes.notifier('sessions'));
  const agents = new Agents(state.collection('agent'), trail, clock, changes.notifier('sessions'));
  const sessions = new Sessions(agents, trail, clock, options, changes.notifier('sessions'));

  const policies = new Policies(dataFolder, state, trail, clock, () => {
    changes.announce('rules');
    changes.announce('status');
  });
  defer(() => policies.close());
  const grants = new Grants(policies, trail, redactor, clock, changes.notifier('rules'));
  agents.events.on('revoked', (id) => grants.endAllOf(id));
  defer(() => grants.close());

  const approvals = new Approvals(clock, () => preferences.settings.approvalMinutes * MINUTE, {
    opened: ({ agent, summary, waitingInPage }) =>
      host.notify({
        title: waitingInPage ? 'Waiting in the page' : 'Approval needed',
        body: `${agent} wants to ${summary}`,
      }),
    changed: changes.notifier('approvals'),
  });

  const executors = buildExecutors(options, { ...records, agents, sessions, policies }, defer);
  const verdicts = new Judge({
    ...executors,
    places: [executors.delegates, executors.worktrees],
    policies,
    grants,
  });
  const scheduler = new Scheduler(clock);
  const gate = new Gate({
    judge: verdicts,
    grants,
    approvals,
    scheduler,
    guard: new LoopGuard(clock),
    sessions,
    preferences,
    approvalKey: keys.derive('approval'),
  });
  const calls = new Calls(gate, { trail, redactor, clock }, reader, options.holdMs);
  const judge = verdicts.tryUri.bind(verdicts);
  return { workspaces, agents, sessions, policies, grants, approvals, judge, calls, ...executors };
}
