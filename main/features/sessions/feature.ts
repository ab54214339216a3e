import type { AgentView, sessionMethods, SessionView } from '../../../shared/console/sessions';
import { ReinsError } from '../../../shared/errors';
import { DAY } from '../../../shared/limits';
import type { Handlers } from '../../core/console/handlers';
import type { Feature } from '../../core/features';
import type { Agent } from '../../core/sessions/agents';
import { type LoadedSession, nameOf } from '../../core/sessions/session';
import type { Workspace } from '../../core/sessions/workspaces';
import { locateFolder } from '../../platform/folder-identity';
import { isFullPath } from '../../platform/paths';
import type { DelegatesFeature } from '../delegates/feature';
import type { Needs } from '../services';

const STOPPED_SHOWN = 5;
const RECENT_SHOWN = 200;

const workspaceView = ({ id, root }: Workspace) => ({ id, root });

export function startSessions(
  needs: Needs<
    'agents' | 'sessions' | 'sessionStore' | 'modes' | 'workspaces' | 'preferences' | 'host' | 'dataFolder'
  >,
  delegates: DelegatesFeature,
): Feature {
  const { agents, sessions, sessionStore, modes, workspaces, preferences, host } = needs;

  const sessionView = (session: LoadedSession): SessionView => {
    const {
      id,
      name,
      mode,
      record: { via, startedAt, lastActiveAt },
    } = session;
    return { id, name, via, mode, startedAt, lastActiveAt, delegates: delegates.namesOf(session) };
  };

  const agentView = ({
    id,
    name,
    workspace,
    admittedAt,
    guest,
    hookSeenAt,
    readOnly = false,
    tokens,
  }: Agent): AgentView => ({
    id,
    name,
    workspace: workspace && workspaceView(workspace),
    mode: agents.modeOf(agents.get(id)),
    admittedAt,
    guest,
    hookSeenAt,
    readOnly,
    tokenExpiresAt: tokens.at(-1)?.expiresAt,
    sessions: sessions.of(id).map(sessionView),
    stopped: sessionStore.stopped(id, STOPPED_SHOWN).map((record) => ({
      id: record.id,
      name: nameOf(record),
      endedAt: record.endedAt ?? record.lastActiveAt,
    })),
  });

  const methods: Handlers<typeof sessionMethods> = {
    agents: () => agents.all().map(agentView),
    workspaces: () => workspaces.all().map(workspaceView),
    trustWorkspace({ root }, by) {
      if (!isFullPath(root)) throw new ReinsError('INVALID_PARAMS', `${root} is not a full path.`);
      return workspaceView(workspaces.trust(locateFolder(root), by));
    },
    forgetWorkspace({ id }, by) {
      for (const agent of agents.all()) if (agent.workspace?.id === id) agents.revoke(agent.id, by);
      workspaces.forget(workspaces.get(id), by);
    },
    pickFolder: () => host.pickFolder?.() ?? null,
    stdioCommand: ({ workspaceId }) => ({
      ...host.launcher,
      args: [
        ...host.launcher.args,
        'mcp',
        '--workspace',
        workspaces.get(workspaceId).root,
        '--data-dir',
        needs.dataFolder,
      ],
    }),
    createToken({ name, workspaceId }, by) {
      const { id } = agents.admit(name, workspaces.get(workspaceId), by);
      return agents.issueToken(id, preferences.settings.tokenDays * DAY, by);
    },
    revokeAgent: ({ id }, by) => agents.revoke(id, by),
    setAgentMode: ({ id, mode }, by) => modes.setForAgent(id, mode, by),
    setAgentReadOnly: ({ id, readOnly }, by) => agents.setReadOnly(id, readOnly, by),
    setSessionMode: ({ id, mode }, by) => modes.setForSession(id, mode, by),
    endSession: ({ id }, by) => sessions.stop(id, by),
    reopenSession: ({ id }, by) => sessions.reopen(id, by),
    recentSessions: () =>
      sessionStore
        .recent(RECENT_SHOWN)
        .map((record) => ({ id: record.id, name: nameOf(record), startedAt: record.startedAt })),
  };
  return { methods };
}
