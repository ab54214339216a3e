import { replyText } from '../clients/hooks/replies';
import { findClient, HOOK_CLIENT_IDS } from '../clients/registry';

/** How `reins hook` words a refusal when the app gives it no reply. It throws if the client has no hooks. */
export function refusalFor(client: string): (cause: string, payload: unknown) => string {
  const hooks = findClient(client)?.hooks;
  if (!hooks) throw new Error(`name a client: ${HOOK_CLIENT_IDS.join(', ')}`);
  return (cause, payload) =>
    replyText(hooks.reply, payload, {
      answer: 'deny',
      reason: `${cause} So the call is refused. Start Reins with \`reins\`, or remove this hook with \`reins disconnect ${client}\`.`,
    });
}
