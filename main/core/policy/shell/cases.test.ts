import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { doubtsAbout, sampleRepository } from './test-support';

const Case = z.object({ command: z.string(), expect: z.enum(['auto', 'ask']) });
const samples = readFileSync(new URL('../../../../test/fixtures/shell.jsonl', import.meta.url), 'utf8')
  .trim()
  .split('\n')
  .map((line) => Case.parse(JSON.parse(line)));
const labelled = (label: string) =>
  samples.filter((each) => each.expect === label).map((each) => each.command);

describe('the model-labelled samples', () => {
  const root = sampleRepository();
  test.each(labelled('auto'))('proves %j', async (cmd) => expect(await doubtsAbout(cmd, root)).toEqual([]));
  test.each(labelled('ask'))('doubts %j', async (cmd) =>
    expect(await doubtsAbout(cmd, root)).not.toEqual([]),
  );
});
