import type { AgentView, sessionMethods, SessionView } from '../../../shared/console/sessions';
import { ReinsError } from '../../../shared/errors';
import { DAY } from '../../../shared/limits';
import type { Handlers } from '../../core/console/handlers';
import type { Feature } from '../../core/features';
import type { Agent } from '../../core/sessions/agents';
import { type LoadedSession, nameOf } from '../../core/sessions/session';
import type { Workspace } from '../../core/sessions/workspaces';
import { fateOf, locateFolder } from '../../platform/folder-identity';
import { isFullPath } from '../../platform/paths';
import type { ConnectFeature } from '../connect/feature';
import type { DelegatesFeature } from '../delegates/feature';
import type { Needs } from '../services';

const STOPPED_SHOWN = 5;
const RECENT_SHOWN = 200;

const workspaceView = ({ id, root }: Workspace) => ({ id, root });

function folderAt(typed: string) {
  if (isFullPath(typed)) return locateFolder(typed);
  throw new ReinsError('INVALID_PARAMS', `${typed} is not a full path. Start it with / or ~.`);
}

export function startSessions(
  needs: Needs<
    'agents' | 'sessions' | 'sessionStore' | 'modes' | 'workspaces' | 'preferences' | 'host' | 'dataFolder'
  >,
  delegates: DelegatesFeature,
  connect: ConnectFeature,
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
    workspaces: () => workspaces.all().map((each) => ({ ...workspaceView(each), fate: fateOf(each) })),
    folderWarning: ({ root }) => workspaces.warningAbout(folderAt(root)) ?? null,
    trustWorkspace({ root, warned }, by) {
      const folder = folderAt(root);
      const warning = warned ? undefined : workspaces.warningAbout(folder);
      if (warning) throw new ReinsError('INVALID_PARAMS', `${warning} Choose a project's folder.`);
      return workspaceView(workspaces.trust(folder, by));
    },
    forgetWorkspace({ id }, by) {
      const workspace = workspaces.get(id);
      workspaces.forget(workspace, by);
      // An older store may list a path twice, and the clients there belong to the entry that stays.
      const isTaken = workspaces.all().some(({ root }) => root === workspace.root);
      return isTaken ? { clients: [], problems: [] } : connect.disconnectAll(workspace.root, by);
    },
    pickFolder: () => host.pickFolder?.() ?? null,
    stdioCommand: ({ workspaceId }) => ({
      ...host.launcher,
      args: [
        ...host.launcher.args,
        'mcp',
        '--workspace',
        workspaces.usable(workspaceId).root,
        '--data-dir',
        needs.dataFolder,
      ],
    }),
    createToken({ name, workspaceId }, by) {
      const workspace = workspaces.usable(workspaceId);
      const joined = agents.find(name, workspace) !== undefined;
      const { id } = agents.admit(name, workspace, by);
      return { ...agents.issueToken(id, preferences.settings.tokenDays * DAY, by), joined };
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
