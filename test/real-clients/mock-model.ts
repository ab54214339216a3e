// A model that plays back tool calls, in four wire formats, and keeps what the client answers.
import { once } from 'node:events';
import { createServer } from 'node:http';

const textOf = (value) => (typeof value === 'string' ? value : JSON.stringify(value));

/** Each format: the results in a request, and the events that say `turn` ({ text } or { id, name, input }). */
const FORMATS = {
  anthropic: {
    matches: /\/messages$/,
    results: ({ messages }) =>
      messages
        .flatMap(({ content }) => content)
        .filter((block) => block.type === 'tool_result')
        .map((block) => [block.tool_use_id, block.content]),
    whole: ({ text }, { model }) => ({
      id: 'msg_0',
      type: 'message',
      role: 'assistant',
      model,
      content: text === undefined ? [] : [{ type: 'text', text }],
      stop_reason: text === undefined ? null : 'end_turn',
      usage: { input_tokens: 1, output_tokens: 1 },
    }),
    events({ text, id, name, input }, body) {
      const [block, delta] = name
        ? [
            { type: 'tool_use', id, name, input: {} },
            { type: 'input_json_delta', partial_json: JSON.stringify(input) },
          ]
        : [
            { type: 'text', text: '' },
            { type: 'text_delta', text },
          ];
      return [
        { type: 'message_start', message: { ...this.whole({}, body), id: `msg_${id}` } },
        { type: 'content_block_start', index: 0, content_block: block },
        { type: 'content_block_delta', index: 0, delta },
        { type: 'content_block_stop', index: 0 },
        {
          type: 'message_delta',
          delta: { stop_reason: name ? 'tool_use' : 'end_turn' },
          usage: { output_tokens: 1 },
        },
        { type: 'message_stop' },
      ];
    },
  },

  responses: {
    matches: /\/responses$/,
    results: ({ input }) =>
      input.filter(({ type }) => type?.endsWith('_output')).map((item) => [item.call_id, item.output]),
    events({ text, id, name, namespace, input }) {
      const call =
        typeof input === 'string'
          ? { type: 'custom_tool_call', input }
          : { type: 'function_call', arguments: JSON.stringify(input) };
      const item = name
        ? { call_id: id, name, namespace, ...call }
        : { type: 'message', id: `msg_${id}`, role: 'assistant', content: [{ type: 'output_text', text }] };
      const usage = { input_tokens: 1, output_tokens: 1, total_tokens: 2 };
      return [
        { type: 'response.created', response: { id: `resp_${id}` } },
        { type: 'response.output_item.done', output_index: 0, item },
        { type: 'response.completed', response: { id: `resp_${id}`, usage } },
      ];
    },
  },

  gemini: {
    matches: /:(stream)?generateContent$/i,
    results: ({ contents }) =>
      contents
        .flatMap(({ parts }) => parts)
        .flatMap(({ functionResponse: given }) => (given ? [[given.id, given.response]] : [])),
    whole: ({ text, id, name, input }) => ({
      candidates: [
        {
          content: { role: 'model', parts: [name ? { functionCall: { id, name, args: input } } : { text }] },
          finishReason: 'STOP',
        },
      ],
      usageMetadata: { promptTokenCount: 1, candidatesTokenCount: 1, totalTokenCount: 2 },
    }),
    events(turn) {
      return [this.whole(turn)];
    },
  },

  chat: {
    matches: /\/chat\/completions$/,
    results: ({ messages }) =>
      messages
        .filter(({ role }) => role === 'tool')
        .map((message) => [message.tool_call_id, message.content]),
    whole({ text, id, name, input }, { model }, key = 'message') {
      const call = { index: 0, id, type: 'function', function: { name, arguments: JSON.stringify(input) } };
      const said = { role: 'assistant', ...(name ? { tool_calls: [call] } : { content: text }) };
      return {
        id: `chat_${id}`,
        created: 0,
        model,
        choices: [{ index: 0, [key]: said, finish_reason: name ? 'tool_calls' : 'stop' }],
        usage: { prompt_tokens: 1, completion_tokens: 1, total_tokens: 2 },
      };
    },
    events(turn, body) {
      return [this.whole(turn, body, 'delta'), '[DONE]'];
    },
  },
};

/**
 * `script(steps)` gives a prompt. A conversation that holds that prompt is answered with one step at a time, and then
 * with "done". A step is `{ name, input }`, with an optional `before()`; it gains `result` when the client has answered.
 * `/page` is a small page, for fetch tools.
 */
export async function startModel() {
  const scripts = [];
  const requests = [];
  let serial = 0;

  async function turnFor(format, body) {
    const id = `call_${++serial}`;
    const said = (body.messages ?? body.input ?? body.contents).filter(
      ({ role, type }) => role === 'user' || type === 'agent_message',
    );
    const steps = scripts[[...JSON.stringify(said).matchAll(/script-number-(\d+)/g)].at(-1)?.[1]];
    const hasTools = body.tools?.length > 0 || body.input?.some?.((item) => item.tools);
    // Clients also ask for titles and summaries, with no tools or with a fixed format.
    if (!steps || !hasTools || body.text?.format) return { id, text: 'done' };
    for (const [callId, result] of format.results(body)) {
      const step = steps.find((other) => other.id && callId?.endsWith(other.id));
      if (step) step.result ??= textOf(result);
    }
    const step = steps.find((other) => !other.id);
    if (!step) return { id, text: 'done' };
    step.id = id;
    await step.before?.();
    return step;
  }

  const server = createServer(async (request, response) => {
    const { pathname } = new URL(request.url, 'http://mock');
    const raw = Buffer.concat(await request.toArray()).toString();
    const format =
      request.method === 'POST' && Object.values(FORMATS).find(({ matches }) => matches.test(pathname));
    if (!format) {
      const isPage = pathname.startsWith('/page');
      response.writeHead(isPage ? 200 : 404, { 'content-type': 'text/plain' });
      return response.end(isPage ? 'page-canary' : 'not found');
    }
    const body = JSON.parse(raw);
    requests.push({ pathname, body, bytes: Buffer.byteLength(raw) });
    const turn = await turnFor(format, body);
    if (!body.stream && !pathname.includes(':stream')) {
      response.writeHead(200, { 'content-type': 'application/json' });
      return response.end(JSON.stringify(format.whole(turn, body)));
    }
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (const event of format.events(turn, body))
      response.write(`${event.type ? `event: ${event.type}\n` : ''}data: ${textOf(event)}\n\n`);
    response.end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${server.address().port}`,
    requests,
    script: (steps) => `Follow script-number-${scripts.push(steps) - 1}.`,
    stop() {
      server.close();
      server.closeAllConnections();
    },
  };
}
