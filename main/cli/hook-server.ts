import { messageOf } from '../../shared/errors';
import { VERSION } from '../../shared/version';
import { idInEnds, readLines } from '../base/lines';
import { askApp, type HookOptions, marginOf, optionsIn } from './hook-request';

/** The little of JSON-RPC that this server looks at. The app validates the payload. */
interface Message {
  id?: string | number;
  method?: string;
  params?: { requestId?: string | number; protocolVersion?: unknown; arguments?: object; _meta?: unknown };
}

/**
 * An MCP server that a client keeps running, so that its hooks start no process. Each call is one hook, and its result
 * is what that hook would print. It lists no tools, so no model is offered this one.
 */
export function serveHooks(args: string[]): void {
  const options = optionsIn(args);
  const underWay = new Map<Message['id'], AbortController>();
  const send = (message: object) =>
    process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);

  async function resultOf({ id, method, params = {} }: Message): Promise<object | undefined> {
    if (method === 'ping') return {};
    if (method === 'tools/list') return { tools: [] };
    if (method === 'initialize') {
      const serverInfo = { name: 'reins-hooks', version: VERSION };
      return { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo };
    }
    if (method !== 'tools/call') return undefined;
    const withdrawn = new AbortController();
    underWay.set(id, withdrawn);
    const text = await answer(options, { ...params.arguments, _meta: params._meta }, withdrawn);
    underWay.delete(id);
    return { content: [{ type: 'text', text }] };
  }

  const receive = (line: string) => {
    const message = JSON.parse(line) as Message;
    const { id, method, params } = message;
    if (method === 'notifications/cancelled') underWay.get(params?.requestId)?.abort();
    if (id === undefined || method === undefined) return;
    void resultOf(message).then((result) =>
      send(result ? { id, result } : { id, error: { code: -32601, message: 'Method not found.' } }),
    );
  };
  const refuseTooLong = (start: string, end: string) =>
    send({ id: idInEnds(start, end), error: { code: -32600, message: 'The input is too large.' } });
  readLines(process.stdin, receive, refuseTooLong);
  process.stdin.on('end', () => process.exit(0));
  process.stdout.on('error', () => process.exit(0));
}

async function answer(options: HookOptions, payload: object, withdrawn: AbortController): Promise<string> {
  const timer = setTimeout(() => withdrawn.abort(), options.timeoutMs - marginOf(options));
  try {
    return await askApp(options, payload, withdrawn.signal);
  } catch (error) {
    const cause = withdrawn.signal.aborted ? 'Reins did not answer in time.' : messageOf(error);
    return (await import('./hook-refusal')).refusalFor(options.client)(cause, { payload, env: process.env });
  } finally {
    clearTimeout(timer);
  }
}
