import type { ruleMethods } from '../../shared/console/rules';
import type { Parts } from '../control-plane';
import type { Handlers } from '../core/console/handlers';

export function ruleHandlers({ policies, grants, workspaces, person }: Parts): Handlers<typeof ruleMethods> {
  return {
    policies: () => policies.views(workspaces.all()),
    acceptPolicy: ({ workspace, digest }) => policies.acceptRepository(workspace, digest, person()),
    grants: () => grants.views(),
    revokeGrant: ({ id }) => grants.end(id, 'revoked', person()),
  };
}
