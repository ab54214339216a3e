import { expect, test } from 'vitest';
import { ACTION_NAMES, ACTIONS } from '../../../shared/actions/index.ts';

const code = (text) => `\`${text}\``;

function section(action) {
  const { tool, effect, description, params, renamed = {}, where } = ACTIONS[action];
  const parameters = Object.entries(params.shape).map(([name, schema]) => {
    const argument = Object.keys(renamed).find((key) => renamed[key] === name);
    const notes = [
      schema.description ?? schema.unwrap?.().description,
      argument && `The tool calls it ${code(argument)}`,
    ].filter(Boolean);
    return `- ${code(name + (schema.isOptional() ? '?' : ''))}${notes.length > 0 ? `: ${notes.join('. ')}.` : ''}`;
  });
  const facts = [
    tool && `Tool: ${code(tool)}.`,
    `Effect: ${effect}.`,
    where.length > 0 && `Rules match ${where.map(code).join(', ')}.`,
  ];
  return [`## ${code(action)}`, description, facts.filter(Boolean).join(' '), parameters.join('\n')]
    .filter(Boolean)
    .join('\n\n');
}

test('the reference page is what the catalog says', async () => {
  const intro =
    '# Actions\n\nGenerated from `shared/actions/` by `npx vitest run reference --update`. `?` marks an optional parameter.';
  await expect(`${[intro, ...ACTION_NAMES.map(section)].join('\n\n')}\n`).toMatchFileSnapshot(
    '../../../docs/actions.md',
  );
});
