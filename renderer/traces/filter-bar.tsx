import { useEffect, useRef, useState } from 'react';
import { TRACE_STATUSES, VERDICTS } from '../../shared/trace';
import { type Facet, FACETS, traceFilterSchema } from '../../shared/trace-filter';
import { useQuery } from '../console/use-query';
import { Button } from '../ui/button';
import { Select } from '../ui/field';
import { useKeys } from '../ui/use-keys';
import { boundsOf, type PeriodChoice, PERIODS } from './periods';
import { STATUS_LOOKS } from './status-badge';
import { clearFilters, isNarrowed, narrow, useIsBundle, useTrailView } from './trail-view';

const TYPING_PAUSE_MS = 200;
const ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;

export const FACET_LABELS: Record<Facet, string> = {
  agent: 'Agent',
  scope: 'Workspace or page',
  authority: 'Authority',
  verdict: 'Verdict',
  status: 'Status',
  reviewer: 'Reviewer',
};

/** Events and the overview are narrowed by time alone. */
export function FilterBar() {
  const { tab, filter, period, cleared } = useTrailView();
  return (
    <div className="filter-bar cluster" role="search" aria-label="Filters">
      {tab === 'Actions' && <Search key={cleared} initial={filter.text} />}
      <Period period={period} />
      <Button disabled={!isNarrowed(filter) && period.name === 'any'} onClick={clearFilters}>
        Clear filters
      </Button>
      {tab === 'Actions' && (
        <div className="facets">
          <Facets />
          <SessionFilter />
        </div>
      )}
    </div>
  );
}

function Search({ initial = '' }) {
  const field = useRef<HTMLInputElement>(null);
  const [text, setText] = useState(initial);
  useKeys({ '/': () => field.current?.focus() });
  useEffect(() => {
    const timer = setTimeout(() => narrow({ text: text.trim() || undefined }), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [text]);
  return (
    <input
      ref={field}
      type="search"
      aria-label="Search traces"
      placeholder="Search paths, commands, comments or an id"
      maxLength={200}
      spellCheck={false}
      value={text}
      onChange={({ target }) => setText(target.value)}
    />
  );
}

function Period({ period }: { period: PeriodChoice }) {
  function choose(change: Partial<PeriodChoice>) {
    const chosen = { ...period, ...change };
    useTrailView.setState({ period: chosen });
    narrow(boundsOf(chosen));
  }
  const field = (key: 'day' | 'start' | 'end', label: string) => (
    <input
      type={key === 'day' ? 'date' : 'datetime-local'}
      aria-label={label}
      value={period[key] ?? ''}
      onChange={({ target }) => choose({ [key]: target.value })}
    />
  );
  const { from = -Infinity, to = Infinity } = useTrailView((view) => view.filter);
  return (
    <>
      <Select label="Time" value={period.name} options={PERIODS} onChange={(name) => choose({ name })} />
      {period.name === 'day' && field('day', 'Day')}
      {period.name === 'range' && (
        <>
          {field('start', 'From')} to {field('end', 'Until')}
        </>
      )}
      {period.name !== 'any' && <span className="muted">{ZONE}</span>}
      {from >= to && <span className="text-bad">The end must come after the start.</span>}
    </>
  );
}

function SessionFilter() {
  const bundle = useIsBundle();
  const chosen = useTrailView((view) => view.filter.session);
  const recent = useQuery('recentSessions', {}).data ?? [];
  // A bundle's sessions are not this Reins' own. They are chosen from a trace.
  const options = bundle ? [] : recent.map(({ id, name }) => ({ value: id, label: name }));
  if (chosen && !options.some(({ value }) => value === chosen))
    options.push({ value: chosen, label: chosen });
  return (
    <Select
      label="Session"
      value={chosen ?? ''}
      options={[{ value: '', label: 'Any session' }, ...options]}
      onChange={(value) => narrow({ session: value || undefined })}
    />
  );
}

function Facets() {
  const bundle = useIsBundle();
  const filter = useTrailView((view) => view.filter);
  const known = useQuery('traceFacets', { bundle }, { live: !bundle }).data;
  const plain = (values: readonly string[] = []) => values.map((value) => ({ value, label: value }));
  function optionsOf(facet: Facet) {
    if (facet === 'verdict') return plain(VERDICTS);
    if (facet === 'status')
      return TRACE_STATUSES.map((value) => ({ value, label: STATUS_LOOKS[value].label }));
    return plain(known?.[facet]);
  }
  return FACETS.map((facet) => (
    <Select
      key={facet}
      label={FACET_LABELS[facet]}
      title={filter[facet]}
      value={filter[facet] ?? ''}
      options={[{ value: '', label: `Any ${FACET_LABELS[facet].toLowerCase()}` }, ...optionsOf(facet)]}
      onChange={(value) => narrow(traceFilterSchema.parse({ [facet]: value || undefined }))}
    />
  ));
}
