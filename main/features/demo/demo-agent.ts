import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { z } from 'zod';
import { VERSION } from '../../../shared/version';

const doneSchema = z.object({ data: z.object({ id: z.string().optional() }).optional() });
const resultSchema = z.looseObject({
  status: z.string(),
  approval_id: z.string().optional(),
  message: z.string().optional(),
  stdout: z.string().optional(),
  response: z.object({ result: z.object({ result: doneSchema.optional() }).optional() }).optional(),
});
type DemoResult = z.output<typeof resultSchema>;

/** An ordinary MCP client that follows a script where a real agent would follow a model. */
export class DemoAgent {
  private readonly client = new Client({ name: 'demo', version: VERSION });

  async connect(mcpUrl: string, token: string): Promise<void> {
    const requestInit = { headers: { authorization: `Bearer ${token}` } };
    await this.client.connect(new StreamableHTTPClientTransport(new URL(mcpUrl), { requestInit }));
  }

  /** Waits for as long as the person takes. */
  async call(request: { name: string; arguments: Record<string, unknown> }): Promise<DemoResult> {
    const result = resultSchema.parse(
      (await this.client.callTool(request, undefined, { resetTimeoutOnProgress: true, onprogress() {} }))
        .structuredContent,
    );
    const { approval_id } = result;
    return approval_id
      ? this.call({ name: 'approval_status', arguments: { approval_id, wait_s: 45 } })
      : result;
  }

  invoke(capability: string, input: object): Promise<DemoResult> {
    return this.call({ name: 'pling_surface_invoke', arguments: { capability, input } });
  }

  close(): Promise<void> {
    return this.client.close();
  }
}
