import { useEffect, useRef, useState } from 'react';
import { TRACE_STATUSES, VERDICTS } from '../../shared/trace';
import {
  type Facet,
  FACETS,
  TEAM_FACETS,
  type TeamFacet,
  traceFilterSchema,
} from '../../shared/trace-filter';
import { useQuery } from '../console/use-query';
import { Button } from '../ui/button';
import { Select } from '../ui/field';
import { useKeys } from '../ui/use-keys';
import { PeriodFields, PeriodMenu } from './period-filter';
import { STATUS_LOOKS } from './status-badge';
import { clearFilters, isNarrowed, narrow, useBundleId, useTrailView } from './trail-view';

const TYPING_PAUSE_MS = 200;

export const FACET_LABELS: Record<Facet | TeamFacet, string> = {
  person: 'Person',
  device: 'Device',
  repository: 'Repository',
  agent: 'Agent',
  scope: 'Workspace or page',
  authority: 'Authority',
  verdict: 'Verdict',
  status: 'Status',
  reviewer: 'Reviewer',
};

/** Events are narrowed only by when they happened and, on a hub, by whose they are. */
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
      <div className="facets">
        <Facets ofEvents={tab === 'Events'} />
        {tab !== 'Events' && <SessionFilter />}
      </div>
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

function Facets({ ofEvents }: { ofEvents: boolean }) {
  const bundle = useBundleId();
  const filter = useTrailView((view) => view.filter);
  const known = useQuery('traceFacets', { bundle }, { live: !bundle }).data;
  const plain = (values: readonly string[] = []) => values.map((value) => ({ value, label: value }));
  const offered = [...(known?.team ? TEAM_FACETS : []), ...FACETS].filter(
    (facet) => !ofEvents || facet === 'person' || facet === 'device',
  );
  function optionsOf(facet: Facet | TeamFacet) {
    if (facet === 'person' || facet === 'device' || facet === 'repository') return known?.team?.[facet] ?? [];
    if (facet === 'verdict') return plain(VERDICTS);
    if (facet === 'status')
      return TRACE_STATUSES.map((value) => ({ value, label: STATUS_LOOKS[value].label }));
    return plain(known?.[facet]);
  }
  // A device that has sent nothing, or a value past the longest list, can still be what is filtered by.
  function withChosen(facet: Facet | TeamFacet) {
    const [options, chosen] = [optionsOf(facet), filter[facet]];
    return !chosen || options.some(({ value }) => value === chosen)
      ? options
      : [...options, ...plain([chosen])];
  }
  return offered.map((facet) => (
    <Select
      key={facet}
      label={FACET_LABELS[facet]}
      title={withChosen(facet).find(({ value }) => value === filter[facet])?.label}
      value={filter[facet] ?? ''}
      options={[{ value: '', label: `Any ${FACET_LABELS[facet].toLowerCase()}` }, ...withChosen(facet)]}
      onChange={(value) => narrow(traceFilterSchema.parse({ [facet]: value || undefined }))}
    />
  ));
}
