import { MINUTE } from '../../shared/limits';
import type { Defer } from '../base/disposal';
import { HttpServer } from '../base/net/http';
import { Approvals } from '../core/approvals/approvals';
import { LateComments } from '../core/approvals/comments';
import type { Features } from '../core/features';
import { Calls } from '../core/gate/calls';
import { Gate } from '../core/gate/gate';
import { Judge } from '../core/gate/judge';
import { LoopGuard } from '../core/gate/loop-guard';
import { Pause } from '../core/gate/pause';
import { Retries } from '../core/gate/retries';
import { Review } from '../core/gate/review';
import { Scheduler } from '../core/gate/scheduler';
import { FileScope } from '../core/policy/file-scope';
import { ProtectedFiles } from '../core/policy/protected-files';
import { Grants } from '../core/policy/grants';
import { ManagedRules } from '../core/policy/managed-rules';
import { Policies } from '../core/policy/policies';
import { policyContexts } from '../core/policy/policy-context';
import { Agents } from '../core/sessions/agents';
import { Modes } from '../core/sessions/modes';
import { Sessions } from '../core/sessions/sessions';
import { Turns } from '../core/sessions/turns';
import { FailedAttempts } from '../core/trail/failed-attempts';
import { GitControls } from '../platform/git-controls';
import { IdempotencyKeys } from '../storage/idempotency-keys';
import { SessionStore } from '../storage/session-store';
import { TurnStore } from '../storage/turn-store';
import type { Options } from './options';
import type { Records } from './records';

export type Core = ReturnType<typeof buildCore>;

/** The gate and all that it consults. */
export function buildCore(options: Options, records: Records, features: Features, defer: Defer) {
  const { host, clock, log, dataFolder, db, state, keys, redactor, changes, trail, reader, preferences } =
    records;
  const { env, toolchain, aside, listings } = records;
  const agentsChanged = changes.notifier('agents', 'tools');
  const agents = new Agents(state.collection('agent'), trail, clock, options.startMode, agentsChanged);
  const sessionStore = new SessionStore(db);
  const sessions = new Sessions(sessionStore, agents, trail, clock, agentsChanged);
  defer(() => sessions.close());
  const turnStore = new TurnStore(db, changes.notifier('turns', 'agents'));
  const turns = new Turns({
    ...records,
    store: turnStore,
    sessions,
    notify: (notice) => host.notify(notice),
  });
  const managed = new ManagedRules(state.cell('managed-policy'), trail, aside);
  const modes = new Modes(sessions, sessionStore, agents, trail, managed, options.allowBypass, agentsChanged);
  if (options.startMode) modes.assertAvailable(options.startMode);
  modes.leaveForbidden();
  managed.events
    .on('changed', changes.notifier('rules', 'status'))
    .on('changed', () => modes.leaveForbidden());

  const policies = new Policies(dataFolder, state, trail, clock, aside, changes.notifier('rules', 'status'));
  defer(() => policies.close());
  records.workspaces.events
    .on('forgetting', ({ id }, by) => agents.revokeAllIn(id, by))
    .on('trustChanging', (root) => policies.forgetRepository(root));
  const grants = new Grants(
    state.collection('grant'),
    policies,
    trail,
    redactor,
    clock,
    changes.notifier('grants'),
  );
  defer(() => grants.close());
  grants.resume((id) => sessions.isOpen(id));
  agents.events.on('revoked', (id) => grants.endAllOf(id, 'revoked'));
  sessions.events.on('ended', (id) => grants.endAllOf(id, 'expired'));
  const policyFor = policyContexts(managed, policies, grants);

  const approvals = new Approvals(
    clock,
    () => preferences.settings.approvalMinutes * MINUTE,
    ({ id, agent, summary, waitingInPage, reviewers }) =>
      host.notify({
        title: waitingInPage
          ? 'Waiting in the page'
          : reviewers
            ? 'Waiting for reviewers'
            : 'Approval needed',
        body: `${agent} wants to ${summary}`,
        to: { screen: 'approvals', item: id },
      }),
  );
  approvals.events.on('changed', changes.notifier('approvals'));

  const judge = new Judge(features, policyFor, policies);
  const guard = new LoopGuard(clock, aside);
  const retries = new Retries(new IdempotencyKeys(db, clock), clock);
  const calls = new Calls(retries, reader, options.holdMs);
  const pause = new Pause(preferences, calls, clock, changes.notifier('pause'));
  const scheduler = new Scheduler(pause.clock);
  const lateComments = new LateComments();
  const gate = new Gate({
    calls,
    retries,
    judge,
    review: new Review({ approvals, grants, guard, modes, turns, key: keys.derive('approval') }),
    scheduler,
    guard,
    sessions,
    pause,
    lateComments,
    features,
    recorder: { trail, redactor, aside, clock, log },
  });

  const failures = new FailedAttempts(trail, clock);
  defer(() => failures.close());
  const http = new HttpServer(log);
  const rememberedPort = state.cell<number>('port').get();
  return {
    ...records,
    ...{ features, agents, sessions, sessionStore, modes, policies, grants, policyFor, approvals },
    ...{ turns, turnStore, managed },
    ...{ judge, scheduler, retries, calls, gate, pause, lateComments, failures, http },
    ownPort: () => http.port || (rememberedPort ?? 0),
    scope: new FileScope(
      dataFolder,
      new ProtectedFiles(new GitControls(toolchain, env), listings),
      redactor.files,
    ),
  };
}
