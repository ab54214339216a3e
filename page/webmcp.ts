import type { Capabilities, Capability } from './capabilities.js';
import { isObject, type Schema } from './schema.js';

interface Tool {
  name: string;
  description: string;
  /** JSON text up to Chrome 153. */
  inputSchema?: Schema | string;
  annotations?: { readOnlyHint?: boolean; consequentialHint?: boolean };
}

interface ModelContext extends EventTarget {
  getTools(): Promise<Tool[]>;
  executeTool(tool: Tool, input: object): Promise<unknown>;
}

function parsed(value: unknown): unknown {
  try {
    return typeof value === 'string' ? JSON.parse(value) : value;
  } catch {
    return value;
  }
}

function asCapability(context: ModelContext, tool: Tool): Capability {
  const schema = parsed(tool.inputSchema);
  const { readOnlyHint, consequentialHint } = tool.annotations ?? {};
  return {
    id: tool.name,
    description: tool.description,
    effect: consequentialHint ? 'destructive' : readOnlyHint ? 'read' : 'write',
    input: isObject(schema) ? schema : { type: 'object' },
    async run(input) {
      // Some drafts take an object and some JSON text. This is both, so a tool is never tried twice.
      const either = Object.defineProperty(Object.assign({}, input), Symbol.toPrimitive, {
        value: () => JSON.stringify(input),
      });
      return parsed(await context.executeTool(tool, either));
    },
  };
}

/** Keeps the page's WebMCP tools declared. A capability that the app declares itself wins its name. */
export async function followWebMcp(capabilities: Capabilities): Promise<() => void> {
  const { modelContext: context }: Document & { modelContext?: ModelContext } = document;
  if (!context) throw new Error('This browser has no WebMCP (document.modelContext).');
  let withdraw = () => {};
  let latest = 0;
  const refresh = async () => {
    const turn = ++latest;
    const tools = await context.getTools();
    if (turn !== latest) return;
    withdraw();
    const free = tools.filter(({ name }) => !capabilities.has(name));
    withdraw = capabilities.add(...free.map((tool) => asCapability(context, tool)));
  };
  const onChange = () => void refresh();
  context.addEventListener('toolchange', onChange);
  await refresh();
  return () => {
    latest++;
    context.removeEventListener('toolchange', onChange);
    withdraw();
  };
}
