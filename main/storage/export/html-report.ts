import { html, raw } from 'hono/html';
import type { Block } from '../../../shared/preview';
import { conditionsOf } from '../../../shared/trace-filter';
import { describeSource, type Source } from '../../../shared/trace-key';
import {
  changeOf,
  describeBreak,
  describeDecision,
  describeEffects,
  describeGap,
  type Entry,
  type Format,
} from './formats';

// A closed `details` is not printed, so an entry's body stands beside it, and is hidden only on a screen.
const STYLE = `
:root { color-scheme: light dark; font: 14px/1.5 system-ui, sans-serif; --line: #8884; }
body { max-width: 70rem; margin: 2rem auto; padding: 0 1rem; }
article { border-top: 1px solid var(--line); }
.break { padding: 0.6rem; border: 2px solid #d1242f; border-radius: 6px; }
summary { display: grid; grid-template-columns: 14.5rem 8rem 1fr 11rem; gap: 1rem; padding: 0.35rem 0; cursor: pointer; }
summary, dd, pre { overflow-wrap: anywhere; }
time, dt, h3 { opacity: 0.75; font-variant-numeric: tabular-nums; }
dl { display: grid; grid-template-columns: 8rem 1fr; gap: 0.2rem 1rem; }
dd { margin: 0; white-space: pre-wrap; }
h3 { font-size: 1em; margin-bottom: 0.2rem; }
pre { margin-top: 0; padding: 0.6rem; border: 1px solid var(--line); border-radius: 6px; white-space: pre-wrap; }
ins, del { text-decoration: none; } ins { background: #2ea04330; } del { background: #f8514930; }
@media screen { article { content-visibility: auto; contain-intrinsic-size: auto 2.2rem; } details:not([open]) + div { display: none; } }
@media print { .hint { display: none; } :root { font-size: 11px; print-color-adjust: exact; } details, h3 { break-after: avoid; } }
@media screen and (max-width: 45rem) { summary { grid-template-columns: 1fr 1fr; gap: 0 1rem; } }`;

type Markup = ReturnType<typeof html>;

/** One file with no script. `html` escapes everything that is put into it. */
export const HTML: Format = {
  opening({ filter, content, gaps, createdAt, machine, fingerprint, fault, team }) {
    const conditions = conditionsOf(filter).map((name) => {
      const value = filter[name];
      return `${name}: ${typeof value === 'number' ? new Date(value).toISOString() : value}`;
    });
    return visible(html`<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="content-security-policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Reins audit report</title><style>${raw(STYLE)}</style><main><h1>Reins audit report</h1>
${fault && html`<p class="break"><b>${describeBreak(fault)}</b> What follows may not be what was recorded.</p>`}
${facts([
  ['Made', createdAt],
  ['Team', team && `${team.name}, whose id is ${team.id}`],
  [team ? 'Hub' : 'Machine', `${machine}, whose key has the fingerprint ${fingerprint}`],
  ['Covers', conditions.join(', ') || 'Everything'],
  ['Content', content ? 'Included' : 'Left out'],
  [
    'Chain',
    team
      ? 'Each record was checked when it reached the hub'
      : fault
        ? `Broken at record ${fault.seq}`
        : 'Intact when this report was made',
  ],
  [
    'Gaps',
    team
      ? "Not worked out here. The events of each device tell of its starts and stops, and the hub's of its alerts."
      : gaps.map(describeGap).join('\n') || 'None',
  ],
  ['Proof', 'This report is not signed. A bundle is. All times are UTC.'],
])}<p class="hint">Choose a row to see its details.</p>`);
  },
  entry: (entry, { source }) =>
    entry.type === 'gap' || entry.type === 'break' ? '' : visible(markupOf(entry, source)),
  closing: (traces) => `<p>Traces in this report: ${traces.toLocaleString('en')}.</p></main></html>\n`,
};

function markupOf(entry: Exclude<Entry, { type: 'gap' | 'break' }>, source?: Source): Markup {
  const device = source && describeSource(source);
  const row = (at: string, who: string, what: string, status: string, body: Markup[]) =>
    html`<article><details><summary><time>${at}</time><b>${who}</b><span>${what}</span><span>${status}</span></summary></details><div>${body}</div></article>\n`;
  if (entry.type !== 'trace')
    return row(entry.at, entry.by?.reviewer ?? 'Reins', entry.summary, entry.type, [
      facts([
        ['Device', device],
        ['Record', entry.seq],
        ['Change', changeOf(entry)],
      ]),
    ]);

  const { decision, effects, content } = entry;
  const about = facts([
    ['Device', device],
    ['Repository', source?.repository],
    ['Where', entry.scope],
    ['Session', entry.session],
    ['Verdict', entry.verdict && `${entry.verdict.effect}: ${entry.verdict.reason}`],
    ['Decision', describeDecision(entry)],
    ['Failure', entry.code && `${entry.code}: ${entry.message}`],
    ['Changed', effects && describeEffects(effects)],
    ['Took', `${entry.duration_ms} ms, after waiting ${entry.waited_ms} ms for a person`],
    ['Intent', entry.intent],
    [
      'Trace',
      `${entry.id} in ${entry.trace_id} (record ${entry.seq}, run by ${entry.runner === 'client' ? 'the client' : 'Reins'})`,
    ],
  ]);
  const blocks = [...(content?.preview ?? []), ...(content?.output ?? []), ...(content?.changes ?? [])].map(
    blockMarkup,
  );
  const outcome = decision ? `${entry.status}, ${decision.outcome} by ${decision.reviewer}` : entry.status;
  return row(entry.started_at, entry.agent, entry.summary, outcome, [about, ...blocks]);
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
