import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';

/** @type {{ command: string, args: string[], env?: Record<string, string> }} */
const SERVER = { command: '', args: [] };

/** @typedef {{ deny?: string, note?: string, masked?: unknown }} Reply */
/** @typedef {{ tool: string, sessionID: string, callID: string, args?: unknown }} Call */

/** Starts Reins' hook server, and gives the function that asks it. What is not answered is refused. */
function startServer(/** @type {() => void} */ onGone) {
  /** @type {Map<number, (reply: Reply) => void>} */
  const waiting = new Map();
  let serial = 0;
  const child = spawn(SERVER.command, SERVER.args, {
    env: { ...process.env, ...SERVER.env },
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  const fail = () => {
    onGone();
    const deny = "Reins' hook server has stopped, so the call is refused. Run `reins doctor`.";
    for (const answer of waiting.values()) answer({ deny });
  };
  child.on('error', fail).on('close', fail);
  child.stdin.on('error', fail);
  createInterface({ input: child.stdout }).on('line', (line) => {
    /** @type {{ id: number, result?: { content: [{ text: string }] }, error?: { message: string } }} */
    const { id, result, error } = JSON.parse(line);
    waiting.get(id)?.(
      result ? JSON.parse(result.content[0].text || '{}') : { deny: `Reins: ${error?.message}` },
    );
    waiting.delete(id);
  });
  return {
    /** @returns {Promise<Reply>} */
    ask: (/** @type {object} */ payload) =>
      new Promise((resolve) => {
        waiting.set(++serial, resolve);
        const request = { id: serial, method: 'tools/call', params: { name: 'hook', arguments: payload } };
        child.stdin.write(`${JSON.stringify(request)}\n`);
      }),
    stop: () => child.stdin.end(),
  };
}

/** Puts OpenCode's tools through Reins' gate. */
export const Reins = (/** @type {{ directory: string }} */ { directory }) => {
  /** @type {ReturnType<typeof startServer> | undefined} */
  let server;
  /** @type {{ shell?: string, mcp?: object }} */
  let config = {};
  /** A subagent has a session of its own. @type {Map<string, { parentID?: string, agent?: string }>} */
  const sessions = new Map();
  /** The agent's calls that are under way. @type {Set<string>} */
  const calls = new Set();

  /** @returns {string} */
  function rootOf(/** @type {string} */ id) {
    const parent = sessions.get(id)?.parentID;
    return parent ? rootOf(parent) : id;
  }

  function send(/** @type {string} */ event, /** @type {string} */ id, fields = {}) {
    server ??= startServer(() => (server = undefined));
    if (!sessions.has(id)) sessions.set(id, {});
    return server.ask({
      hook_event_name: event,
      session_id: rootOf(id),
      cwd: directory,
      ...(rootOf(id) !== id && { agent_id: id, agent_type: sessions.get(id)?.agent }),
      ...fields,
    });
  }

  const sendCall = (/** @type {string} */ event, /** @type {Call} */ call, fields = {}) =>
    send(event, call.sessionID, {
      tool_name: call.tool,
      tool_input: call.args,
      tool_use_id: call.callID,
      servers: Object.keys(config.mcp ?? {}),
      shell: config.shell,
      ...fields,
    });

  return Promise.resolve({
    config: (/** @type {typeof config} */ given) => Promise.resolve(void (config = given)),

    async 'chat.message'(
      /** @type {{ sessionID: string }} */ { sessionID },
      /** @type {{ message: { model?: { modelID: string } }, parts: { text?: string, synthetic?: boolean }[] }} */
      { message, parts },
    ) {
      const prompt = parts.flatMap(({ text, synthetic }) => (text && !synthetic ? [text] : [])).join('\n');
      await send('chat.message', sessionID, { prompt, model: message.model?.modelID });
    },

    async 'tool.execute.before'(/** @type {Call} */ call, /** @type {{ args: unknown }} */ { args }) {
      const { deny } = await sendCall('tool.execute.before', { ...call, args });
      if (deny) throw new Error(deny);
      calls.add(call.callID);
    },

    /** The user's own commands get no conversation, so Reins' shell leaves them alone. */
    'shell.env'(/** @type {Call} */ call, /** @type {{ env: Record<string, string> }} */ { env }) {
      if (calls.has(call.callID)) env.REINS_CONVERSATION = rootOf(call.sessionID);
      return Promise.resolve();
    },

    async 'tool.execute.after'(
      /** @type {Call} */ call,
      /** @type {{ output?: unknown, content?: unknown, metadata?: { exit?: number } }} */ result,
    ) {
      calls.delete(call.callID);
      // An MCP tool's result has `content` in place of `output`.
      const field = result.output === undefined ? 'content' : 'output';
      const report = { tool_response: result[field], exit_code: result.metadata?.exit };
      const { masked = result[field], note } = await sendCall('tool.execute.after', call, report);
      result[field] = masked;
      if (note && typeof masked === 'string') result[field] = `${masked}\n\n${note}`;
      if (note && Array.isArray(masked)) masked.push({ type: 'text', text: note });
    },

    async event(
      /**
       * @type {{ event: { type: string, properties: {
       *   sessionID: string,
       *   permission?: string,
       *   info?: { id: string, parentID?: string, agent?: string },
       *   part?: Call & { state?: { status: string, input: unknown, error?: string } },
       * } } }}
       */
      { event: { type, properties } },
    ) {
      const { sessionID, permission, info, part } = properties;
      if (info?.parentID && type.startsWith('session.')) sessions.set(info.id, info);
      if (type === 'session.idle') await send(type, sessionID);
      if (type === 'permission.asked')
        await send(type, sessionID, { message: `OpenCode asks about ${permission}.` });
      if (part?.state?.status === 'error' && calls.delete(part.callID))
        await sendCall(
          'tool.execute.after',
          { ...part, args: part.state.input },
          { error: part.state.error },
        );
    },

    async dispose() {
      const roots = [...sessions.keys()].filter((id) => rootOf(id) === id);
      await Promise.all(roots.map((id) => send('dispose', id)));
      server?.stop();
    },
  });
};
