import type { databaseMethods } from '../../../shared/console/connections';
import type { Handlers } from '../../core/console/handlers';
import type { Feature } from '../../core/features';
import type { Needs } from '../services';
import { databaseQuery } from './database-query';
import { Databases } from './databases';

export function startDatabase(
  needs: Needs<'host' | 'state' | 'vault' | 'trail' | 'clock' | 'dataFolder' | 'workspaces' | 'changes'>,
): Feature {
  const databases = new Databases(needs, needs.changes.notifier('databases', 'tools'));
  const rootOf = (id: string | undefined) => (id === undefined ? undefined : needs.workspaces.get(id).root);
  const methods: Handlers<typeof databaseMethods> = {
    databases: () => databases.views(),
    saveDatabase: ({ workspaceId, ...database }, by) =>
      databases.save({ ...database, workspace: rootOf(workspaceId) }, by),
    removeDatabase: ({ name }, by) => databases.remove(name, by),
  };
  return {
    actions: { 'database/query': { reins: databaseQuery(databases) } },
    offers: ({ workspace }) => databases.openTo(workspace?.root).length > 0,
    methods,
    close: () => databases.close(),
  };
}
