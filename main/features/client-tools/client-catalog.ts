import type { ActionName, Params } from '../../../shared/actions';
import { ReinsError } from '../../../shared/errors';
import type { Intent } from '../../../shared/intent';
import type { Block } from '../../../shared/preview';
import { isSubagentTool } from '../../clients/registry';
import { escapePattern } from '../../core/policy/patterns';
import { analyze } from '../../core/policy/shell/analyze';
import { type Inspection, workspaceOf } from '../../core/gate/executor';
import { destinationOf, requestPart } from '../../core/policy/request-part';
import { toolCallPart } from '../servers/tool-call-part';
import { inspectCommand } from '../shell/command-parts';
import type { ShellServices } from '../shell/feature';
import type { ClientCatalog, ClientContext, ClientInspection } from './client-executor';
import { ClientFiles } from '../files/client-files';
import { homeFolder } from '../../platform/user-folders';

const CLIENT_RUNS: Block = {
  kind: 'facts',
  rows: [['Runs', "In the client, with your access: Reins' sandbox and undo do not apply"]],
};

const showing =
  (...blocks: Block[]) =>
  () => ({ blocks });
const json = (label: string, value: unknown): Block => ({
  kind: 'code',
  label,
  text: JSON.stringify(value ?? {}, null, 2),
});

/** The actions as a client runs them. They have the same parts as when Reins does, so the same rules apply. */
export function createClientCatalog(
  services: Pick<ShellServices, 'env' | 'scope' | 'toolchain' | 'redactor' | 'ownPort'>,
): ClientCatalog {
  const files = new ClientFiles(services.scope, homeFolder(services.env));
  return {
    'tool/file/read': ({ path }, context) => files.look(context, 'read', path),
    'tool/file/list': ({ path }, context) => files.look(context, 'list', path),
    'tool/file/write': ({ path, content }, context) => files.change(context, [{ path, content }]),
    'tool/file/patch': ({ path, ...edit }, context) => files.change(context, [{ path, edits: [edit] }]),
    'tool/file/delete': ({ path }, context) => files.change(context, [{ path, delete: true }]),
    'tool/file/apply': ({ changes }, context) => files.change(context, changes),
    'tool/file/search': (params, context) => search(files, services.scope, params, context),

    async 'tool/exec/shell'({ cmd }, context) {
      const { cwd } = context;
      const { parts, manner } = await inspectCommand(
        services,
        { cmd, cwd, canConfine: () => Promise.resolve(false) },
        context,
      );
      const preview = showing({ kind: 'code', label: `Command, in ${cwd}`, text: cmd });
      return { summary: `run ${cmd}`, parts, effect: manner === 'proven' ? 'read' : undefined, preview };
    },
    'http/request': ({ url, method = 'GET' }) => ({
      summary: `fetch ${url}`,
      parts: [requestPart(destinationOf(url), method, services.ownPort())],
      preview: showing({ kind: 'code', label: 'URL', text: url }),
    }),
    'mcp/tool/call': ({ server, tool, arguments: args }) => ({
      summary: `call ${tool} of ${server}`,
      parts: [toolCallPart(server, tool)],
      preview: showing(json('Arguments', args)),
    }),
    'tool/client/call': ({ tool, input }) => ({
      summary: `use its tool ${tool}`,
      parts: [
        {
          action: 'tool/client/call',
          kind: isSubagentTool(tool) ? 'read' : 'other',
          fields: { tool: [tool] },
          note: 'Reins does not know what this tool does.',
          suggest: { tool: escapePattern('tool', tool) },
        },
      ],
      preview: showing(json('Input', input)),
    }),
  };
}

export async function inspectForClient<A extends ActionName>(
  catalog: ClientCatalog,
  { action, params }: Intent<A>,
  context: ClientContext,
): Promise<Inspection> {
  const inspector: ClientCatalog[A] = catalog[action];
  if (!inspector) throw new ReinsError('UNSUPPORTED', `A client cannot run ${action}.`);
  const { preview, ...inspection }: ClientInspection = await inspector(params, context);
  return {
    ...inspection,
    prepare() {
      const { blocks, basis } = preview();
      const run = () => Promise.reject(new ReinsError('INTERNAL', 'The client runs this, not Reins.'));
      return { preview: () => [...blocks, CLIENT_RUNS], basis, run };
    },
  };
}

/** Reins cannot filter a client's results, so the search must be one that `rg` could be proven to make safely. */
async function search(
  files: ClientFiles,
  scope: ShellServices['scope'],
  { pattern, path = '.', glob }: Params<'tool/file/search'>,
  context: ClientContext,
): Promise<ClientInspection> {
  const { absolute, shown, part } = files.locate(context, 'tool/file/search', path, 'read');
  const words = ['rg', '--hidden', ...(glob ? ['-g', glob] : []), '-g', '!.git', '-e', 'x', '--', absolute];
  const { commands } = await analyze(words.map((word) => `'${word.replaceAll("'", `'\\''`)}'`).join(' '), {
    root: part.mustName ? absolute : workspaceOf(context).root,
    isGuarded: (file) => scope.isGuarded(context, file),
    isInstalled: () => true,
    trackedFiles: () => Promise.resolve(undefined),
  });
  const unproven = commands[0]?.unproven;
  if (unproven)
    part.alwaysAsk ??= [
      { reason: `The client's search could show a file that is held back. ${unproven}`, power: 'secrets' },
    ];
  return { summary: `search ${shown} for ${pattern}`, parts: [part], preview: showing() };
}
