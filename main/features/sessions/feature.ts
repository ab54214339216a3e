import type { AgentView, sessionMethods, SessionView } from '../../../shared/console/sessions';
import { ReinsError } from '../../../shared/errors';
import { DAY } from '../../../shared/limits';
import type { Parts } from '../../control-plane';
import type { Agent } from '../../core/sessions/agents';
import type { Session } from '../../core/sessions/sessions';
import type { Workspace } from '../../core/sessions/workspaces';
import type { Handlers } from '../../core/console/handlers';
import { locateFolder } from '../../platform/folder-identity';
import { isFullPath } from '../../platform/paths';

const workspaceView = ({ id, root }: Workspace) => ({ id, root });

export function sessionHandlers(parts: Parts): Handlers<typeof sessionMethods> {
  const { agents, sessions, workspaces, preferences, person, host } = parts;

  const sessionView = (session: Session): SessionView => {
    const { id, name, via, mode, startedAt, lastActiveAt } = session;
    return { id, name, via, mode, startedAt, lastActiveAt, delegates: parts.delegates.namesOf(session) };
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
    mode: sessions.startModeOf(id),
    admittedAt,
    guest,
    hookSeenAt,
    readOnly,
    tokenExpiresAt: tokens.at(-1)?.expiresAt,
    sessions: sessions.of(id).map(sessionView),
  });

  return {
    agents: () => agents.all().map(agentView),
    workspaces: () => workspaces.all().map(workspaceView),
    trustWorkspace({ root }) {
      if (!isFullPath(root)) throw new ReinsError('INVALID_PARAMS', `${root} is not a full path.`);
      return workspaceView(workspaces.trust(locateFolder(root), person()));
    },
    forgetWorkspace({ id }) {
      for (const agent of agents.all()) if (agent.workspace?.id === id) agents.revoke(agent.id, person());
      workspaces.forget(workspaces.get(id), person());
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
        parts.dataFolder,
      ],
    }),
    createToken({ name, workspaceId }) {
      const { id } = agents.admit(name, workspaces.get(workspaceId), person());
      return agents.issueToken(id, preferences.settings.tokenDays * DAY, person());
    },
    revokeAgent: ({ id }) => agents.revoke(id, person()),
    setAgentMode: ({ id, mode }) => sessions.setAgentMode(id, mode, person()),
    setAgentReadOnly: ({ id, readOnly }) => sessions.setAgentReadOnly(id, readOnly, person()),
    setSessionMode: ({ id, mode }) => sessions.setMode(sessions.get(id), mode, person()),
    endSession: ({ id }) =>
      sessions.end(id, new ReinsError('CANCELLED', 'A person ended this session. Stop, and tell the user.')),
  };
}
