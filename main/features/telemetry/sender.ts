import { diag, DiagLogLevel } from '@opentelemetry/api';
import { type ExportResult, ExportResultCode } from '@opentelemetry/core';
import { OTLPLogExporter as JsonLogs } from '@opentelemetry/exporter-logs-otlp-http';
import { OTLPLogExporter as ProtobufLogs } from '@opentelemetry/exporter-logs-otlp-proto';
import { OTLPTraceExporter as JsonTraces } from '@opentelemetry/exporter-trace-otlp-http';
import { OTLPTraceExporter as ProtobufTraces } from '@opentelemetry/exporter-trace-otlp-proto';
import { detectResources, envDetector, resourceFromAttributes } from '@opentelemetry/resources';
import { VERSION } from '../../../shared/version';
import type { Destination } from './destinations';
import { logRecordOf, type Row, spanOf } from './signals';

export interface Failure {
  cause: string;
  /** Set when the receiver objects to what was sent, so that sending the same again cannot help. */
  rejected?: 'all' | 'some';
  /** How long the receiver wants to be left alone. It is for good if it has refused the credential. */
  waitMs?: number;
}

/** Gives the number of spans or log records that the receiver accepted. */
export type Sender = (rows: Row[]) => Promise<number | Failure>;

interface Exporter<Item> {
  export(items: Item[], done: (result: ExportResult) => void): void;
}

const REJECTIONS = [400, 413, 422];
const REFUSALS = [401, 403];
const RETRY_AFTER = /retry time (\d+)ms exceeds/;
const PARTIAL_SUCCESS = /"rejected(Spans|LogRecords)":"?[1-9]/;

export function senderTo({ signal, protocol, url }: Destination): Sender {
  const resource = resourceFromAttributes({ 'service.name': 'reins', 'service.version': VERSION }).merge(
    detectResources({ detectors: [envDetector] }),
  );
  const json = protocol === 'http/json';
  return signal === 'traces'
    ? through(new (json ? JsonTraces : ProtobufTraces)({ url }), (row) => spanOf(row, resource))
    : through(new (json ? JsonLogs : ProtobufLogs)({ url }), (row) => logRecordOf(row, resource));
}

function through<Item>(exporter: Exporter<Item>, itemOf: (row: Row) => Item | undefined): Sender {
  let remarks = '';
  onRemark((text) => (remarks += text));
  return async (rows) => {
    remarks = '';
    const items = rows.map(itemOf).filter((item) => item !== undefined);
    if (items.length === 0) return 0;
    const { code, error } = await new Promise<ExportResult>((done) => exporter.export(items, done));
    if (code !== ExportResultCode.SUCCESS)
      return { waitMs: Number(RETRY_AFTER.exec(remarks)?.[1] ?? 0), ...failureOf(error) };
    return PARTIAL_SUCCESS.test(remarks) ? { cause: 'It kept only some.', rejected: 'some' } : items.length;
  };
}

/** Only here do the exporters tell of a partial success, or of a Retry-After that they will not wait for. A thread has one exporter. */
function onRemark(listener: (text: string) => void): void {
  const ignore = () => {};
  const warn = (...parts: unknown[]) => listener(parts.join(' '));
  diag.setLogger({ warn, error: ignore, info: warn, debug: ignore, verbose: ignore }, DiagLogLevel.INFO);
}

/** Only the code is told: an error's text, and a receiver's reply, can quote a header. */
function failureOf(error?: Error): Failure {
  const code = error && 'code' in error ? error.code : undefined;
  if (typeof code === 'number')
    return {
      cause: `It answered with HTTP ${code}.`,
      rejected: REJECTIONS.includes(code) ? 'all' : undefined,
      waitMs: REFUSALS.includes(code) ? Infinity : 0,
    };
  const cause =
    typeof code === 'string' ? `The request failed (${code}).` : 'It is busy, or did not answer in time.';
  return { cause };
}
