import {
  type ReadResourceResult,
  ReadResourceResultSchema,
  type Resource,
  type ResourceTemplate,
} from '@modelcontextprotocol/sdk/types.js';
import { ReinsError } from '../../../shared/errors';
import { createIntent } from '../../../shared/intent';
import { formatBytes } from '../../../shared/limits';
import { jsonSize } from '../../base/json-size';
import type { Features } from '../../core/features';
import type { Waiter } from '../../core/gate/call';
import type { Session } from '../../core/sessions/session';
import type { Server, Servers } from '../../features/servers/servers';
import { LARGEST_MESSAGE } from './budget';
import type { Fetcher } from './fetcher';

/** Two servers may use the same URI, so each one's are listed behind its name. */
const prefixOf = (server: string) => `reins://${server}/`;

/** The resources of other servers. */
export class Resources {
  constructor(
    private readonly servers: Servers,
    private readonly features: Features,
    private readonly fetcher: Fetcher,
  ) {}

  list(session: Session | undefined): Resource[] {
    return this.offeredTo(session).flatMap(({ id, resources = [] }) =>
      resources.map((resource) => ({ ...resource, uri: prefixOf(id) + resource.uri })),
    );
  }

  templates(session: Session | undefined): ResourceTemplate[] {
    return this.offeredTo(session).flatMap(({ id, templates = [] }) =>
      templates.map((template) => ({ ...template, uriTemplate: prefixOf(id) + template.uriTemplate })),
    );
  }

  async read(session: Session, uri: string, waiter: Waiter): Promise<ReadResourceResult> {
    const intentOf = () => createIntent('mcp/resource/read', this.locate(uri));
    const { result } = await this.fetcher.fetch(session, `resources/read ${uri}`, intentOf, waiter);
    if (jsonSize(result) > LARGEST_MESSAGE)
      throw new ReinsError(
        'LIMIT_EXCEEDED',
        `The resource is over the limit of ${formatBytes(LARGEST_MESSAGE)}.`,
      );
    const prefix = /^reins:\/\/[^/]+\//.exec(uri)?.[0] ?? '';
    const { contents } = ReadResourceResultSchema.parse(result);
    return { contents: contents.map((content) => ({ ...content, uri: prefix + content.uri })) };
  }

  /** A link in a tool's result has the server's own URI, which is enough where only one server can be meant. */
  private locate(written: string): { server: string; uri: string } {
    const [, server, uri] = /^reins:\/\/([^/]+)\/(.+)$/s.exec(written) ?? [];
    if (server !== undefined && uri !== undefined) return { server, uri };
    const all = this.servers.all().filter(({ resources }) => resources !== undefined);
    const listing = all.filter(({ resources }) => resources?.some((resource) => resource.uri === written));
    const [only, another] = listing.length > 0 ? listing : all;
    if (only && !another) return { server: only.id, uri: written };
    throw new ReinsError(
      'NOT_FOUND',
      `Reins cannot tell which server has that resource. Put ${prefixOf('SERVER')} before its URI.`,
    );
  }

  private offeredTo(session: Session | undefined): Server[] {
    return session && this.features.offers(session, 'mcp/resource/read') ? this.servers.all() : [];
  }
}
