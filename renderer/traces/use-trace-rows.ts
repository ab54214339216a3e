import { useCallback, useEffect, useState } from 'react';
import type { TracePage } from '../../shared/console/traces';
import type { TraceFilter } from '../../shared/trace-filter';
import { keyOf, type ListedTrace } from '../../shared/trace-key';
import { watch } from '../console/store';
import { useQuery } from '../console/use-query';
import { useBundleId } from './trail-view';

const PAGE = 100;
/** Pages further than this from the last one fetched keep only their cursor, and are fetched again if wanted. */
const KEPT_EITHER_SIDE = 3;

interface Shown {
  first: TracePage;
  older: { size: number; next?: number; traces?: ListedTrace[] }[];
  error?: string;
}

/** The rows of the table for one filter. While `held`, no row moves, and arrivals are only counted. */
export function useTraceRows(filter: TraceFilter, held: boolean) {
  const bundle = useBundleId();
  const live = useQuery('traces', { bundle, filter, limit: PAGE }, { live: !bundle });
  const [shown, setShown] = useState<Shown>();
  const catchUp = () => live.data && setShown({ first: live.data, older: [] });
  if (live.data && live.data !== shown?.first && (!held || !shown?.first.traces.length)) catchUp();

  const { first, older = [] } = shown ?? {};
  const top = first?.traces ?? [];
  const latest = new Map(live.data?.traces.map((trace) => [keyOf(trace), trace]));
  const listed = new Set(top.map(keyOf));
  const arrived = [...latest.keys()].filter((id) => !listed.has(id)).length;
  const pageOf = (index: number) => Math.floor((index - top.length) / PAGE);

  const fetchPage = useCallback(
    (page: number, before: number) =>
      watch('traces', { bundle, filter, before, limit: PAGE }, false, (reply) =>
        setShown((now) => {
          if (!now || cursorOf(now, page) !== before) return now;
          if (!reply.ok) return { ...now, error: reply.message };
          const kept = now.older.map((other, at) =>
            Math.abs(at - page) > KEPT_EITHER_SIDE ? { ...other, traces: undefined } : other,
          );
          kept[page] = { ...reply.value, size: reply.value.traces.length };
          return { first: now.first, older: kept };
        }),
      ),
    [bundle, filter],
  );

  return {
    loaded: shown !== undefined,
    error: live.error ?? shown?.error,
    count: older.reduce((sum, { size }) => sum + size, top.length),
    more: (older.at(-1) ?? first)?.next !== undefined,
    /** Only one page of arrivals is ever looked at. */
    arrived: arrived >= PAGE ? `${PAGE}+` : arrived,
    catchUp,
    ofTeam: top[0]?.source !== undefined,
    at(index: number): ListedTrace | undefined {
      const trace = top[index] ?? older[pageOf(index)]?.traces?.[(index - top.length) % PAGE];
      return trace && (latest.get(keyOf(trace)) ?? trace);
    },
    /** The first page that these rows need and that is not in memory. */
    missing: (...indexes: number[]) =>
      indexes
        .map(pageOf)
        .filter((page) => page >= 0 && !older[page]?.traces)
        .map((page) => ({ page, before: shown && cursorOf(shown, page) }))[0],
    fetchPage,
  };
}

/** Keeps the rows from `start` to just past `end` in memory. */
export function useRowsInView(rows: ReturnType<typeof useTraceRows>, start: number, end: number): void {
  const { fetchPage } = rows;
  const { page, before } = rows.missing(start, end, end + PAGE / 4) ?? {};
  useEffect(() => {
    if (page !== undefined && before !== undefined) return fetchPage(page, before);
  }, [fetchPage, page, before]);
}

const cursorOf = ({ first, older }: Shown, page: number) => (page === 0 ? first : older[page - 1])?.next;
