import type { Feature } from '../../core/features';
import { scrubbed } from '../../platform/environment';
import type { History } from '../history/feature';
import type { Needs } from '../services';
import { callTool } from './call-tool';
import { serverHandlers } from './methods';
import { Servers } from './servers';
import { toolCallPart } from './tool-call-part';

/** Other MCP servers, behind the gate. */
export function startServers(
  needs: Needs<
    | 'env'
    | 'clock'
    | 'toolchain'
    | 'http'
    | 'ownPort'
    | 'dataFolder'
    | 'state'
    | 'keys'
    | 'vault'
    | 'redactor'
    | 'trail'
    | 'changes'
    | 'alerts'
    | 'workspaces'
  >,
  { observer }: History,
): Feature & { servers: Servers } {
  const { state, env, toolchain, dataFolder, redactor, clock, changes } = needs;
  const inherited = () => ({ ...scrubbed(env), PATH: toolchain.pathOutside(dataFolder) });
  const onChange = changes.notifier('servers', 'tools');
  const servers = new Servers(state.collection('server'), { ...needs, inherited, onChange });
  return {
    servers,
    actions: {
      'mcp/tool/call': {
        reins: callTool(servers, redactor, clock),
        client: ({ server, tool, arguments: args = {} }, context) => ({
          summary: `call ${tool} of ${server}`,
          parts: [toolCallPart(server, tool)],
          prepare: () =>
            observer.watching(
              context.workspace,
              context.handOver([{ kind: 'code', label: 'Arguments', text: JSON.stringify(args, null, 2) }]),
            ),
        }),
      },
    },
    methods: serverHandlers(needs, servers),
    open: () => servers.raiseAlerts(),
    close: () => servers.close(),
  };
}
