import { type HookInput, occasionOf, replyText } from '../clients/hooks/replies';
import { findClient, HOOK_CLIENT_IDS } from '../clients/registry';

/** How a hook words a refusal when the app gives it no reply. It throws if the client has no hooks. */
export function refusalFor(client: string): (cause: string, input: HookInput) => string {
  const hooks = findClient(client)?.hooks;
  if (!hooks) throw new Error(`name a client: ${HOOK_CLIENT_IDS.join(', ')}`);
  return (cause, input) =>
    replyText(hooks, occasionOf(hooks, input), {
      answer: 'deny',
      reason: `${cause} So the call is refused. Start Reins with \`reins\`, or remove this hook with \`reins disconnect ${client}\`.`,
    });
}
