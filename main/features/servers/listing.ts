import {
  type Prompt,
  PromptSchema,
  type Resource,
  ResourceSchema,
  type ResourceTemplate,
  ResourceTemplateSchema,
  type Tool,
  ToolSchema,
} from '@modelcontextprotocol/sdk/types.js';
import { z } from 'zod';
import { formatBytes, MiB } from '../../../shared/limits';
import { IN_PLAIN_WORDS } from '../../../shared/plain-words';

const MOST_ITEMS = 1000;
const LARGEST_LIST = 4 * MiB;

export interface ToolListing {
  tools: Tool[];
  /** Those that no client could use, each with the reason. */
  unusable: { name: string; problem: string }[];
}

/** What a server offers beside tools. A list is absent if the server has no such thing. */
export interface Extras {
  prompts?: Prompt[];
  resources?: Resource[];
  templates?: ResourceTemplate[];
}

export const pageSchema = z.looseObject({ nextCursor: z.string().nullish() });

/** Asks for one page of a list. */
export type Pager = (method: string, cursor: string | undefined) => Promise<z.output<typeof pageSchema>>;

/** Each tool is judged alone, so that a faulty one costs no other. */
export async function listTools(page: Pager): Promise<ToolListing> {
  const { items, whole } = await itemsOf(page, 'tools/list', 'tools');
  if (!whole)
    throw new Error(`It lists more than ${MOST_ITEMS} tools or ${formatBytes(LARGEST_LIST)} of definitions.`);
  const tools = new Map<string, Tool>();
  const unusable: ToolListing['unusable'] = [];
  for (const item of items) {
    const { data: tool, error } = ToolSchema.safeParse(mended(item), IN_PLAIN_WORDS);
    if (tool) tools.set(tool.name, tool);
    const [issue] = error?.issues ?? [];
    const name = z.object({ name: z.string() }).safeParse(item).data?.name ?? 'One without a name';
    if (issue)
      unusable.push({ name, problem: `Its ${issue.path.join('.') || 'definition'} ${issue.message}.` });
  }
  return { tools: [...tools.values()], unusable };
}

/** A server whose other lists fail, or are very long, is still good for its tools. */
export async function listExtras(
  page: Pager,
  has: { prompts?: object; resources?: object },
): Promise<Extras> {
  const valid = async <T>(method: string, field: string, schema: z.ZodType<T>): Promise<T[]> => {
    const { items } = await itemsOf(page, method, field).catch(() => ({ items: [] }));
    return items.slice(0, MOST_ITEMS).flatMap((item) => schema.safeParse(item).data ?? []);
  };
  return {
    prompts: has.prompts && (await valid('prompts/list', 'prompts', PromptSchema)),
    resources: has.resources && (await valid('resources/list', 'resources', ResourceSchema)),
    templates:
      has.resources && (await valid('resources/templates/list', 'resourceTemplates', ResourceTemplateSchema)),
  };
}

async function itemsOf(
  page: Pager,
  method: string,
  field: string,
): Promise<{ items: unknown[]; whole: boolean }> {
  const items: unknown[] = [];
  const followed = new Set<string | undefined>();
  for (let cursor: string | undefined; !followed.has(cursor);) {
    followed.add(cursor);
    // An empty cursor is a cursor like any other, though some servers mean "no more" by it.
    const listed = await page(method, cursor).catch((error: unknown) => {
      if (cursor !== '') throw error;
      return pageSchema.parse({});
    });
    const more = z.array(z.unknown()).catch([]).parse(listed[field]);
    if (items.length > 0 && JSON.stringify(more[0]) === JSON.stringify(items[0])) break;
    items.push(...more.slice(0, MOST_ITEMS + 1));
    if (Math.max(followed.size, items.length) > MOST_ITEMS || JSON.stringify(items).length > LARGEST_LIST)
      return { items: items.slice(0, items.length - more.length || MOST_ITEMS), whole: false };
    cursor = listed.nextCursor ?? undefined;
  }
  return { items, whole: true };
}

/** JSON Schema allows `true` and `false` as schemas, and results that are no objects. The SDK's client allows neither. */
function mended(item: unknown): unknown {
  const { data: tool } = z.looseObject({}).safeParse(item);
  if (!tool) return item;
  const { outputSchema: written, ...rest } = tool;
  const { data: outputSchema } = ToolSchema.shape.outputSchema.safeParse(withObjectProperties(written));
  return {
    ...rest,
    inputSchema: withObjectProperties(tool.inputSchema),
    ...(outputSchema && { outputSchema }),
  };
}

function withObjectProperties(written: unknown): unknown {
  const { data: schema } = z
    .looseObject({ properties: z.record(z.string(), z.unknown()) })
    .safeParse(written);
  if (!schema) return written;
  const properties = Object.entries(schema.properties).map(([name, value]): [string, unknown] => [
    name,
    value === true ? {} : value === false ? { not: {} } : value,
  ]);
  return { ...schema, properties: Object.fromEntries(properties) };
}
