import type { connectionMethods } from '../../shared/console/connections';
import type { Parts } from '../control-plane';
import type { Handlers } from '../core/console/handlers';

export function connectionHandlers({
  origins,
  databases,
  workspaces,
  person,
}: Parts): Handlers<typeof connectionMethods> {
  return {
    connections: () => ({ ...origins.views(), databases: databases.views() }),
    saveCredential: (credential) => origins.saveCredential(credential, person()),
    removeCredential: ({ name }) => origins.removeCredential(name, person()),
    setFallback: ({ origin, fallback }) => origins.setFallback(origin, fallback, person()),
    saveDatabase: ({ workspaceId, ...database }) =>
      databases.save(
        { ...database, workspace: workspaceId === undefined ? undefined : workspaces.get(workspaceId).root },
        person(),
      ),
    removeDatabase: ({ name }) => databases.remove(name, person()),
  };
}
