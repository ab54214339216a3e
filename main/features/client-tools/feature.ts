import { isHarmlessTool } from '../../clients/registry';
import type { Feature } from '../../core/features';
import { escapePattern } from '../../core/policy/patterns';
import type { History } from '../history/feature';

/** A client's own tools that Reins has no action for. */
export const startClientTools = ({ observer }: History): Feature => ({
  actions: {
    'tool/client/call': {
      client: ({ tool, input }, context) => ({
        summary: `use its tool ${tool}`,
        parts: [
          {
            action: 'tool/client/call',
            kind: isHarmlessTool(tool) ? 'read' : 'other',
            fields: { tool: [tool] },
            note: 'Reins does not know what this tool does.',
            suggest: { tool: escapePattern('tool', tool) },
          },
        ],
        prepare() {
          const operation = context.handOver([
            { kind: 'code', label: 'Input', text: JSON.stringify(input ?? {}, null, 2) },
          ]);
          // Each thing that a subagent does comes through the hook by itself.
          return isHarmlessTool(tool) ? operation : observer.watching(context.workspace, operation);
        },
      }),
    },
  },
});
