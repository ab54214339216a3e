import { Download } from 'lucide-react';
import { useState } from 'react';
import type { ExportChoice, ExportJob } from '../../shared/console/traces';
import { count } from '../../shared/count';
import {
  conditionsOf,
  EXPORT_FORMATS,
  type ExportFormat,
  includesEvents,
  type TraceFilter,
} from '../../shared/trace-filter';
import { call } from '../console/transport';
import { useAction } from '../console/use-action';
import { useQuery } from '../console/use-query';
import { Button } from '../ui/button';
import { CopyField } from '../ui/copy-field';
import { Dialog } from '../ui/dialog';
import { Form } from '../ui/form';
import { formatTime } from '../ui/format';
import { Failure, Notice } from '../ui/notice';
import { SafeText } from '../ui/safe-text';
import { FACET_LABELS } from './filter-bar';
import { countTraces, useTrailView } from './trail-view';

const FORMATS: Record<ExportFormat, { name: string; use: string }> = {
  jsonl: { name: 'JSON Lines', use: 'One record a line, for scripts and log tools.' },
  csv: { name: 'CSV', use: 'A table for Excel. Formulas stay text.' },
  html: { name: 'HTML report', use: 'One page that anyone can read or print.' },
  bundle: { name: 'Signed bundle', use: 'Evidence that can be verified on another machine.' },
};

export function ExportButton({ filter }: { filter: TraceFilter }) {
  const [showing, setShowing] = useState(false);
  const job = useQuery('exportJob', {}).data ?? undefined;
  const running = job?.state === 'running';
  function close() {
    setShowing(false);
    // The trail goes on, so a file that was left here is not offered as if it were new.
    if (!running) useTrailView.setState({ exportId: undefined });
  }
  return (
    <>
      <Button icon={Download} busy={running} onClick={() => setShowing(true)}>
        <span>Export…</span>
      </Button>
      {showing && <ExportDialog filter={filter} job={job} onClose={close} />}
    </>
  );
}

function ExportDialog({
  filter,
  job,
  onClose,
}: {
  filter: TraceFilter;
  job?: ExportJob;
  onClose: () => void;
}) {
  const { exportId, exportFormat: format, exportsContent: content } = useTrailView();
  const choice = { format, filter, content };
  const start = useAction(async () =>
    useTrailView.setState({ exportId: (await call('startExport', choice)) ?? undefined }),
  );
  const cancel = useAction(() => call('cancelExport', {}));
  const total = useQuery('traceCount', { filter }).data;
  const sessions = useQuery('recentSessions', {}).data;
  const session = sessions?.find(({ id }) => id === filter.session)?.name ?? filter.session;
  const { team } = useQuery('traceFacets', {}, { live: false }).data ?? {};
  const [person, device] = (['person', 'device'] as const).map(
    (facet) => team?.[facet].find(({ value }) => value === filter[facet])?.label ?? filter[facet],
  );
  const running = job?.state === 'running';
  const isAsked = job !== undefined && job.id === exportId && keyOf(job) === keyOf(choice);
  return (
    <Dialog title="Export" onClose={onClose}>
      <Form onSubmit={start.run}>
        <p>
          <SafeText text={describe({ ...filter, session, person, device })} />{' '}
          {total !== undefined &&
            `That is ${countTraces(total).toLowerCase()}${includesEvents(filter) ? ', and the other events' : ''}.`}
        </p>
        <div className="panel" role="radiogroup" aria-label="Format">
          {EXPORT_FORMATS.map((value) => (
            <label key={value} className="panel-row">
              <input
                type="radio"
                name="format"
                checked={value === format}
                onChange={() => useTrailView.setState({ exportFormat: value })}
              />
              <span className="grow">
                <strong>{FORMATS[value].name}</strong>
                <br />
                <span className="muted">{FORMATS[value].use}</span>
              </span>
            </label>
          ))}
        </div>
        <label className="line">
          <input
            type="checkbox"
            checked={content}
            onChange={({ target }) => useTrailView.setState({ exportsContent: target.checked })}
          />
          <span>
            Include content: diffs, output, and the text that was written or sent.{' '}
            <span className="muted">Paths, commands and comments are always included.</span>
          </span>
        </label>
        <Failure of={{ error: start.error ?? cancel.error }} />
        {isAsked && !start.busy && <Outcome job={job} />}
        {running && !isAsked && !start.busy && (
          <Notice tone="neutral">
            Another export ({FORMATS[job.format].name}) is running. <SafeText text={describe(job.filter)} />
          </Notice>
        )}
        <div className="line">
          <span className="grow">{running && <progress aria-label="Exporting" value={job.progress} />}</span>
          {running && <Button onClick={() => cancel.run()}>Cancel export</Button>}
          <Button type="submit" variant="primary" busy={start.busy} disabled={running}>
            Export
          </Button>
        </div>
      </Form>
    </Dialog>
  );
}

const keyOf = ({ format, content, filter }: ExportChoice) =>
  JSON.stringify([format, content, conditionsOf(filter).map((name) => [name, filter[name]])]);

function describe(filter: TraceFilter): string {
  const conditions = conditionsOf(filter).map((name) => {
    if (name === 'from' || name === 'to')
      return `${name === 'to' ? 'before' : name} ${formatTime(filter[name] ?? 0)}`;
    if (name === 'text') return `containing “${filter.text}”`;
    return `${name === 'session' ? name : FACET_LABELS[name].toLowerCase()} ${filter[name]}`;
  });
  return conditions.length > 0
    ? `Only what matches: ${conditions.join('; ')}.`
    : 'The whole trail, with no filter.';
}

function Outcome({ job: { state, format, error, file, downloadUrl, traces } }: { job: ExportJob }) {
  // The link works once, so it is not offered again.
  const [spentUrl, setSpentUrl] = useState<string>();
  if (state === 'running') return null;
  if (state === 'failed') return <Failure of={{ error }} />;
  if (state === 'cancelled') return <Notice tone="neutral">The export was cancelled.</Notice>;
  const link = downloadUrl && downloadUrl !== spentUrl && (
    <a className="button" href={downloadUrl} download onClick={() => setSpentUrl(downloadUrl)}>
      Download
    </a>
  );
  return (
    <>
      <Notice tone="good" action={link}>
        The export{traces !== undefined && ` of ${count(traces, 'trace')}`} ({FORMATS[format].name}){' '}
        {file ? 'was saved' : link ? 'is ready' : 'was downloaded'}.
      </Notice>
      {file && <CopyField label="Exported file" value={file} />}
    </>
  );
}
