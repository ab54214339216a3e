import { html, raw } from 'hono/html';
import type { Block } from '../../../shared/preview';
import { changeOf, describeEffects, describeGap, type Entry, type Format } from './formats';

const STYLE = `
:root { color-scheme: light dark; font: 14px/1.5 system-ui, sans-serif; --line: #8884; }
body { max-width: 70rem; margin: 2rem auto; padding: 0 1rem; }
details { border-top: 1px solid var(--line); content-visibility: auto; contain-intrinsic-size: auto 2.2rem; }
summary { display: grid; grid-template-columns: 13.5rem 8rem 1fr 9rem; gap: 1rem; padding: 0.35rem 0; cursor: pointer; }
summary, dd, pre { overflow-wrap: anywhere; }
time, dt, h3 { opacity: 0.75; font-variant-numeric: tabular-nums; }
dl { display: grid; grid-template-columns: 8rem 1fr; gap: 0.2rem 1rem; }
dd { margin: 0; white-space: pre-wrap; }
h3 { font-size: 1em; margin-bottom: 0.2rem; }
pre { margin-top: 0; padding: 0.6rem; border: 1px solid var(--line); border-radius: 6px; white-space: pre-wrap; }
ins, del { text-decoration: none; } ins { background: #2ea04330; } del { background: #f8514930; }
@media (max-width: 45rem) { summary { grid-template-columns: 1fr 1fr; gap: 0 1rem; } }`;

type Markup = ReturnType<typeof html>;

/** One file with no script. `html` escapes everything that is put into it. */
export const HTML: Format = {
  opening({ filter: { from, to, ...rest }, gaps, createdAt }) {
    const times = Object.entries({ from, to }).map(([name, ms]) => [name, ms && new Date(ms).toISOString()]);
    const conditions = [...times, ...Object.entries(rest)]
      .filter(([, value]) => value)
      .map(([name, value]) => `${name}: ${value}`);
    return visible(html`<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="content-security-policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Reins audit report</title><style>${raw(STYLE)}</style><main><h1>Reins audit report</h1>
${facts([
  ['Made', createdAt],
  ['Covers', conditions.join(', ') || 'Everything'],
  ['Gaps', gaps.map(describeGap).join('\n') || 'None'],
  ['Proof', 'This report is not signed. A bundle is. All times are UTC.'],
])}`);
  },
  entry: (entry) => (entry.type === 'gap' ? '' : visible(markupOf(entry))),
  closing: '</main></html>\n',
};

function markupOf(entry: Exclude<Entry, { type: 'gap' }>): Markup {
  const row = (at: string, who: string, what: string, status: string, body: Markup[]) =>
    html`<details><summary><time>${at}</time><b>${who}</b><span>${what}</span><span>${status}</span></summary>${body}</details>\n`;
  if (entry.type !== 'trace')
    return row(entry.at, entry.by?.reviewer ?? 'Reins', entry.summary, entry.type, [
      facts([
        ['Record', entry.seq],
        ['Change', changeOf(entry)],
      ]),
    ]);

  const { decision, effects, content } = entry;
  const about = facts([
    ['Where', entry.scope],
    ['Verdict', entry.verdict && `${entry.verdict.effect}: ${entry.verdict.reason}`],
    [
      'Decision',
      decision &&
        `${decision.outcome} by ${decision.reviewer} (${decision.os_account}, ${decision.channel}) ${decision.comment ?? ''}`,
    ],
    ['Failure', entry.code && `${entry.code}: ${entry.message}`],
    ['Changed', effects && describeEffects(effects)],
    ['Took', `${entry.duration_ms} ms, after waiting ${entry.waited_ms} ms for a person`],
    ['Intent', entry.intent],
    [
      'Trace',
      `${entry.trace_id} (record ${entry.seq}, run by ${entry.runner === 'client' ? 'the client' : 'Reins'})`,
    ],
  ]);
  const blocks = [...(content?.preview ?? []), ...(content?.output ?? [])].map(blockMarkup);
  return row(entry.started_at, entry.agent, entry.summary, entry.status, [about, ...blocks]);
}

function blockMarkup(block: Block): Markup {
  if (block.kind === 'facts') return facts(block.rows);
  if (block.kind !== 'diff')
    return html`<h3>${'label' in block ? block.label : 'Note'}</h3><pre>${block.text}</pre>`;
  const lines = block.patch
    .split('\n')
    .map((line) =>
      line.startsWith('+')
        ? html`<ins>${line}</ins>\n`
        : line.startsWith('-')
          ? html`<del>${line}</del>\n`
          : `${line}\n`,
    );
  return html`<h3>${block.path} (${block.change})</h3><pre>${lines}</pre>`;
}

function facts(rows: [string, string | number | undefined][]): Markup {
  return html`<dl>${rows.filter(([, value]) => value).map(([name, value]) => html`<dt>${name}</dt><dd>${value}</dd>`)}</dl>`;
}

/** Invisible and bidirectional characters are spelled out, as on a card. Nothing here is a promise. */
function visible(markup: Markup): string {
  const text = markup instanceof Promise ? '' : markup.toString();
  return text.replace(
    /(?![\t\n\r])[\p{Cc}\p{Cf}]/gu,
    (mark) => `⟨U+${mark.codePointAt(0)?.toString(16).toUpperCase()}⟩`,
  );
}
