import type { Feature } from '../../core/features';
import { withinLimits } from '../../core/policy/mode-table';
import { proxySettings, scrubbed } from '../../platform/environment';
import type { History } from '../history/feature';
import type { Needs } from '../services';
import { returnFromSignIn } from './callback';
import { argumentsBlock, callTool, getPrompt, readResource } from './executors';
import { serverHandlers } from './methods';
import type { Outgoing } from '../../base/net/outgoing';
import { serverPart } from './parts';
import { Questions } from './questions';
import { Sender } from './sender';
import { Servers } from './servers';
import { Setup } from './setup';
import { CALLBACK_PATH } from './sign-in';

/** Other MCP servers, behind the gate. */
export function startServers(
  needs: Needs<
    | 'host'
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
  const { host, http, state, env, toolchain, dataFolder, redactor, clock, changes } = needs;
  let loaded: Outgoing | undefined;
  const servers = new Servers(state.collection('server'), {
    ...needs,
    signInRecords: state.collection('server-sign-in'),
    inherited: () =>
      toolchain.ready.then(() => ({
        ...scrubbed(env),
        ...proxySettings(env),
        PATH: toolchain.pathOutside(dataFolder),
      })),
    outgoing: () => import('../../base/net/outgoing').then(({ Outgoing }) => (loaded ??= new Outgoing(env))),
    onChange: changes.notifier('servers', 'tools'),
  });
  const setup = new Setup(servers, needs);
  const questions = new Questions(host);
  const services = { servers, redactor, sender: new Sender(servers, questions, clock) };
  return {
    servers,
    actions: {
      'mcp/tool/call': {
        reins: callTool(services),
        client: ({ server, tool, arguments: args }, context) => ({
          summary: `call ${tool} of ${server}`,
          parts: [serverPart('mcp/tool/call', { server, tool })],
          prepare: () => observer.watching(context.workspace, context.handOver([argumentsBlock(args)])),
        }),
      },
      'mcp/resource/read': { reins: readResource(services) },
      'mcp/prompt/get': { reins: getPrompt(services) },
      'mcp/question/ask': { reins: questions.ask },
    },
    offers: (session) =>
      !session.agent.guest && withinLimits({ action: 'mcp/tool/call', kind: 'other' }, session),
    methods: serverHandlers(needs, servers, setup),
    open() {
      http.routes.get(CALLBACK_PATH, (c) => returnFromSignIn(servers, c));
      servers.raiseAlerts();
    },
    async close() {
      await Promise.all([setup.close(), servers.close()]);
      await loaded?.close();
    },
  };
}
