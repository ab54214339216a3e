import { expect, test } from 'vitest';
import { Redactor } from '../../core/secrets/redactor.ts';
import { RollingOutput } from './rolling-output.ts';

const SECRET = 'q7Zk2Vd9xLm4Tn8R';
const UNFINISHED = '[reins-masked:unfinished]';
const mask = new Redactor({ API_KEY: SECRET }).maskFor();

/** What an agent is given after each chunk, if the writer pauses there. */
function polled(chunks, last = 'running') {
  let now = 0;
  const output = new RollingOutput({ elapsed: () => (now += 1000) });
  return chunks.map((chunk, at) => {
    if (chunk) output.write(Buffer.from(chunk));
    return mask(output.take(at === chunks.length - 1 ? last : 'running', mask).text);
  });
}

test('G7 a secret is masked as one, wherever its writer pauses', () => {
  for (let at = 1; at < SECRET.length; at++) {
    expect(polled([`a\nb ${SECRET.slice(0, at)}`, `${SECRET.slice(at)}\n`])).toEqual([
      `a\nb ${at < 8 ? SECRET.slice(0, at) : UNFINISHED}`,
      'b [reins-masked:API_KEY]\n',
    ]);
  }
});

test('G7 half a secret stays out when its writer is stopped', () => {
  expect(polled([`a\n${SECRET.slice(0, -1)}`, ''], 'cut off')).toEqual([`a\n${UNFINISHED}`, '']);
});

test('a hash that could be half a token is given once its writer has finished', () => {
  const line = 'HEAD is 9fceb02d0ae598e95dc970b74767f19372d61af8';
  expect(polled([line, '', ''], 'finished')).toEqual([`HEAD is ${UNFINISHED}`, '', line]);
});

test('a line that keeps growing is given', () => {
  let now = 0;
  const output = new RollingOutput({ elapsed: () => now });
  const given = [0, 200, 400].map((time) => {
    now = time;
    output.write(Buffer.from('.'));
    return output.take('running', mask).text;
  });
  expect(given).toEqual(['', '', '...']);
});

test('G7 the end of a secret stays out when a long line loses its start', () => {
  const rest = ` ${'.'.repeat(256 * 1024 - 12)}`;
  expect(polled([SECRET + rest], 'finished')).toEqual([rest.slice(1)]);
});

test('an unfinished line is given once, until it grows', () => {
  expect(polled(['ready', '', ' now\n', ''])).toEqual(['ready', '', 'ready now\n', '']);
});
