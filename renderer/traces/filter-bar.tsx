import { useEffect, useRef, useState } from 'react';
import { TRACE_STATUSES, VERDICTS } from '../../shared/trace';
import { type Facet, FACETS, traceFilterSchema } from '../../shared/trace-filter';
import { useQuery } from '../console/use-query';
import { Button } from '../ui/button';
import { Select } from '../ui/field';
import { useKeys } from '../ui/use-keys';
import { PeriodFields, PeriodMenu } from './period-filter';
import { STATUS_LOOKS } from './status-badge';
import { clearFilters, isNarrowed, narrow, useBundleId, useTrailView } from './trail-view';

const TYPING_PAUSE_MS = 200;

export const FACET_LABELS: Record<Facet, string> = {
  agent: 'Agent',
  scope: 'Workspace or page',
  authority: 'Authority',
  verdict: 'Verdict',
  status: 'Status',
  reviewer: 'Reviewer',
};

/** Events are narrowed by time alone. */
export function FilterBar() {
  const { tab, filter, period, cleared } = useTrailView();
  return (
    <div className="filter-bar cluster" role="search" aria-label="Filters">
      {tab !== 'Events' && <Search key={cleared} initial={filter.text} />}
      <PeriodMenu />
      <Button disabled={!isNarrowed(filter) && period.name === 'any'} onClick={clearFilters}>
        Clear filters
      </Button>
      <PeriodFields />
      {tab !== 'Events' && (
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

function SessionFilter() {
  const bundle = useBundleId();
  const chosen = useTrailView((view) => view.filter.session);
  const recent = useQuery('recentSessions', {}).data ?? [];
  // A bundle's sessions are not this Reins' own. They are chosen from a trace.
  const options = bundle ? [] : recent.map(({ id, name }) => ({ value: id, label: name }));
  if (chosen && !options.some(({ value }) => value === chosen))
    options.push({ value: chosen, label: chosen });
  return (
    <Select
      label="Session"
      title={options.find(({ value }) => value === chosen)?.label}
      value={chosen ?? ''}
      options={[{ value: '', label: 'Any session' }, ...options]}
      onChange={(value) => narrow({ session: value || undefined })}
    />
  );
}

function Facets() {
  const bundle = useBundleId();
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
