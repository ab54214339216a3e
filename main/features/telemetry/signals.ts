import { type SpanContext, SpanStatusCode, TraceFlags } from '@opentelemetry/api';
import { millisToHrTime } from '@opentelemetry/core';
import type { Resource } from '@opentelemetry/resources';
import type { ReadableLogRecord } from '@opentelemetry/sdk-logs';
import type { ReadableSpan } from '@opentelemetry/sdk-trace';
import type { Trace } from '../../../shared/trace';
import { VERSION } from '../../../shared/version';
import type { EventRow } from '../../storage/chain/chain';
import { parseRecord } from '../../storage/chain/records';
import { conventionsOf, FAILURES } from './conventions';

/** An event as it is sent: never with its content. */
export type Row = Omit<EventRow, 'content'>;

const instrumentationScope = { name: 'reins', version: VERSION };
const INFO = { severityNumber: 9, severityText: 'INFO' };

function contextOf({ trace_id }: Trace, spanId: string): SpanContext {
  return { traceId: trace_id, spanId, traceFlags: TraceFlags.SAMPLED };
}

function defined<T>(attributes: Record<string, T | null | undefined>): Record<string, T> {
  return Object.fromEntries(
    Object.entries(attributes).flatMap(([key, value]) =>
      value === undefined || value === null ? [] : [[key, value]],
    ),
  );
}

/** The span of a row that ends a trace. */
export function spanOf({ seq, record }: Row, resource: Resource): ReadableSpan | undefined {
  const event = parseRecord(record);
  if (event.type !== 'trace.ended') return undefined;
  const { trace } = event;
  const start = Date.parse(trace.started_at);
  const duration = trace.duration_ms + trace.waited_ms;
  const { name, kind, attributes } = conventionsOf(trace);
  return {
    name,
    kind,
    spanContext: () => contextOf(trace, trace.id),
    parentSpanContext: trace.parent_id === undefined ? undefined : contextOf(trace, trace.parent_id),
    startTime: millisToHrTime(start),
    endTime: millisToHrTime(start + duration),
    duration: millisToHrTime(duration),
    status: FAILURES.includes(trace.status)
      ? { code: SpanStatusCode.ERROR, message: trace.message }
      : { code: SpanStatusCode.UNSET },
    attributes: defined<string | number>({
      ...attributes,
      'reins.seq': seq,
      'reins.action': trace.action,
      'reins.intent': trace.intent,
      'reins.summary': trace.summary,
      'reins.scope': trace.scope,
      'reins.agent': trace.agent,
      'reins.agent_id': trace.agent_id,
      'reins.session': trace.session,
      'reins.session_id': trace.session_id,
      'reins.runner': trace.runner,
      'reins.mode': trace.mode,
      'reins.status': trace.status,
      'reins.code': trace.code,
      'reins.exit_code': trace.exit_code,
      'reins.waited_ms': trace.waited_ms,
      'reins.verdict': trace.verdict?.effect,
      'reins.verdict.by': trace.verdict?.by,
      'reins.verdict.reason': trace.verdict?.reason,
      'reins.verdict.rule': trace.verdict?.rule,
      'reins.decision': trace.decision?.outcome,
      'reins.decision.reviewer': trace.decision?.reviewer,
    }),
    events: trace.steps.map(({ name, at_ms, detail }) => ({
      name,
      time: millisToHrTime(start + at_ms),
      attributes: defined({ 'reins.detail': detail }),
    })),
    links: [],
    ended: true,
    resource,
    instrumentationScope,
    droppedAttributesCount: 0,
    droppedEventsCount: 0,
    droppedLinksCount: 0,
  };
}

/** The body is the stored text, byte for byte, since that is what the link covers. */
export function logRecordOf({ seq, link, record }: Row, resource: Resource): ReadableLogRecord {
  const event = parseRecord(record);
  const time = millisToHrTime(Date.parse(event.at));
  return {
    ...INFO,
    hrTime: time,
    hrTimeObserved: time,
    eventName: `reins.${event.type}`,
    body: record,
    attributes: { 'reins.seq': seq, 'reins.link': link, 'reins.type': event.type },
    spanContext: 'trace' in event ? contextOf(event.trace, event.trace.id) : undefined,
    resource,
    instrumentationScope,
    droppedAttributesCount: 0,
  };
}
