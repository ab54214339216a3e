import { type GetPromptResult, GetPromptResultSchema, type Prompt } from '@modelcontextprotocol/sdk/types.js';
import { z } from 'zod';
import { ReinsError } from '../../../shared/errors';
import { createIntent } from '../../../shared/intent';
import type { Features } from '../../core/features';
import type { Waiter } from '../../core/gate/call';
import type { Session } from '../../core/sessions/session';
import type { Servers } from '../../features/servers/servers';
import type { Skills } from '../../features/skills/skills';
import type { Fetcher } from './fetcher';
import { joinName, splitName } from './server-names';

const skillSchema = z.object({
  description: z.string(),
  files: z.array(z.object({ path: z.string(), text: z.string() })),
});

/** A workspace's skills, and the prompts of other servers. A client that is not yet admitted has none. */
export class Prompts {
  constructor(
    private readonly skills: Skills,
    private readonly servers: Servers,
    private readonly features: Features,
    private readonly fetcher: Fetcher,
  ) {}

  async list(session: Session | undefined): Promise<Prompt[]> {
    const listing = session ? await this.skills.list(session) : [];
    if (listing instanceof ReinsError) throw listing;
    return [...listing, ...this.ofServers(session)];
  }

  stamp(session: Session | undefined): string {
    const listing = session ? this.skills.latest(session) : [];
    return listing instanceof ReinsError
      ? listing.message
      : JSON.stringify([listing, this.ofServers(session)]);
  }

  async get(
    session: Session,
    name: string,
    args: Record<string, string> | undefined,
    waiter: Waiter,
  ): Promise<GetPromptResult> {
    const behind = splitName(name);
    if (behind && this.servers.has(behind.server)) {
      const params = { server: behind.server, prompt: behind.name, arguments: args };
      const { result } = await this.fetcher.fetch(
        session,
        'prompts/get',
        () => createIntent('mcp/prompt/get', params),
        waiter,
      );
      return GetPromptResultSchema.parse(result);
    }
    const skill = await this.fetcher.fetch(
      session,
      'prompts/get',
      () => createIntent('tool/skill/read', { name }),
      waiter,
    );
    const { description, files } = skillSchema.parse(skill);
    return {
      description,
      messages: files.map(({ path, text }) => ({
        role: 'user',
        content: { type: 'text', text: `From ${path}:\n\n${text}` },
      })),
    };
  }

  private ofServers(session: Session | undefined): Prompt[] {
    if (!session || !this.features.offers(session, 'mcp/prompt/get')) return [];
    return this.servers
      .all()
      .flatMap(({ id, prompts = [] }) =>
        prompts.map((prompt) => ({ ...prompt, name: joinName(id, prompt.name) })),
      );
  }
}
