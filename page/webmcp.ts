import type { Capabilities, Capability } from './capabilities.js';
import { ActionError } from './errors.js';
import { isObject, type Schema } from './schema.js';

interface Tool {
  name: string;
  description: string;
  /** JSON text up to Chrome 153. */
  inputSchema?: Schema | string;
  annotations?: { readOnlyHint?: boolean; consequentialHint?: boolean } | null;
  /** The window that registered it. Chrome 160 renames it `source`. */
  window?: unknown;
  source?: unknown;
}

interface ModelContext extends EventTarget {
  getTools(): Promise<Tool[]>;
  executeTool(tool: Tool, input: object): Promise<unknown>;
}

/** Text and JSON arrive alike. A number that would not be written back the same, such as a long id, stays text. */
function parsed(text: unknown): unknown {
  const exact = (_: string, value: unknown, { source }: { source?: string } = {}) =>
    typeof value === 'number' && source !== undefined && source !== String(value) ? source : value;
  try {
    return typeof text === 'string' ? JSON.parse(text, exact) : text;
  } catch {
    return text;
  }
}

/**
 * Browsers and polyfills drop `destructiveHint`, and report a missing `consequentialHint` as false or not at all.
 * So no annotation shows that a tool is a mere write, and only the app can say so, in `writes`.
 */
function asCapability(
  { name, description, inputSchema, annotations }: Tool,
  execute: (input: unknown) => Promise<unknown>,
  writes: string[] = [],
): Capability {
  const schema: unknown = typeof inputSchema === 'string' ? JSON.parse(inputSchema || '{}') : inputSchema;
  const graded = annotations?.readOnlyHint ? 'read' : writes.includes(name) ? 'write' : 'destructive';
  return {
    id: name,
    description,
    effect: annotations?.consequentialHint ? 'destructive' : graded,
    input: isObject(schema) ? schema : { type: 'object' },
    async run(input) {
      const result = parsed(await execute(input));
      if (!isObject(result) || result.isError !== true) return result;
      const texts = [result.content].flat().map((part) => (isObject(part) ? part.text : part));
      throw new ActionError('EXECUTION_FAILED', texts.join('\n').slice(0, 2000) || 'The tool failed.');
    },
  };
}

/**
 * Lists the page's tools or, with `call`, runs one. A frame's tool is left out if another has its name.
 * The extension sends this function into the page as text, so it may use nothing else of this file.
 */
export async function reachTools(call?: { name: string; input: unknown } | null) {
  const { modelContext: context }: Document & { modelContext?: ModelContext } = document;
  const all = (await context?.getTools()) ?? [];
  const tools = all.filter(
    (tool) =>
      (tool.source ?? tool.window) === window ||
      !all.some((other) => other !== tool && other.name === tool.name),
  );
  const listed = tools.map(({ name, description, inputSchema, annotations }) => ({
    ...{ name, description, inputSchema, annotations },
  }));
  if (!call) return { listed };
  // Some drafts take an object and some JSON text. This is both, so a tool is never tried twice.
  const either = Object.defineProperty(Object.assign({}, call.input), Symbol.toPrimitive, {
    value: () => JSON.stringify(call.input),
  });
  const tool = tools.find(({ name }) => name === call.name);
  if (!tool) return { failure: 'The page no longer has this tool.' };
  try {
    return { result: await context?.executeTool(tool, either) };
  } catch (error) {
    return { failure: String(error) };
  }
}

/** Gives what declares the tools as they are now. A capability that the app declares itself wins its name. */
export function toolDeclarer(capabilities: Capabilities, reach: typeof reachTools, writes?: string[]) {
  let withdraw = () => {};
  let declared = '';
  let latest = 0;
  const execute = (name: string) => async (input: unknown) => {
    const { result, failure } = await reach({ name, input });
    if (failure !== undefined) throw new Error(failure);
    return result;
  };
  return {
    async refresh() {
      const turn = ++latest;
      const { listed = [] } = await reach();
      if (turn !== latest || declared === JSON.stringify(listed)) return;
      declared = JSON.stringify(listed);
      withdraw();
      const free = listed.filter(({ name }) => !capabilities.has(name));
      withdraw = capabilities.add(...free.map((tool) => asCapability(tool, execute(tool.name), writes)));
    },
    stop() {
      latest++;
      withdraw();
    },
  };
}

/** Keeps the page's WebMCP tools declared. */
export async function followWebMcp(capabilities: Capabilities, writes?: string[]): Promise<() => void> {
  const { modelContext: context }: Document & { modelContext?: ModelContext } = document;
  if (!context) throw new Error('This browser has no WebMCP (document.modelContext).');
  const tools = toolDeclarer(capabilities, reachTools, writes);
  const onChange = () => void tools.refresh();
  context.addEventListener('toolchange', onChange);
  await tools.refresh();
  return () => {
    context.removeEventListener('toolchange', onChange);
    tools.stop();
  };
}
