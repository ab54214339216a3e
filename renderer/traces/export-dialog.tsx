import { Download } from 'lucide-react';
import { useState } from 'react';
import type { ExportJob } from '../../shared/console/traces';
import { EXPORT_FORMATS, type ExportFormat, FACETS, type TraceFilter } from '../../shared/trace-filter';
import { call } from '../console/transport';
import { useAction } from '../console/use-action';
import { useQuery } from '../console/use-query';
import { Button } from '../ui/button';
import { CopyField } from '../ui/copy-field';
import { Dialog } from '../ui/dialog';
import { formatTime } from '../ui/format';
import { Failure, Notice } from '../ui/notice';
import { SafeText } from '../ui/safe-text';
import { FACET_LABELS } from './filter-bar';

const FORMATS: Record<ExportFormat, { name: string; use: string }> = {
  jsonl: { name: 'JSON Lines', use: 'One record a line, for scripts and log tools.' },
  csv: { name: 'CSV', use: 'A table for Excel. Formulas stay text.' },
  html: { name: 'HTML report', use: 'One page that anyone can read or print.' },
  bundle: { name: 'Signed bundle', use: 'Evidence that can be verified on another machine.' },
};

export function ExportButton({ filter }: { filter: TraceFilter }) {
  const [showing, setShowing] = useState(false);
  const [format, setFormat] = useState<ExportFormat>('html');
  const [content, setContent] = useState(true);
  const [spentUrl, setSpentUrl] = useState<string>();
  const job = useQuery('exportJob', {}).data;
  const start = useAction(() => call('startExport', { format, filter, content }));
  const cancel = useAction(() => call('cancelExport', {}));
  const running = job?.state === 'running';
  return (
    <>
      <Button icon={Download} busy={running} onClick={() => setShowing(true)}>
        <span>Export…</span>
      </Button>
      {showing && (
        <Dialog title="Export" onClose={() => setShowing(false)}>
          <p>
            <SafeText text={describe(filter)} />
          </p>
          <div className="panel" role="radiogroup" aria-label="Format">
            {EXPORT_FORMATS.map((value) => (
              <label key={value} className="panel-row">
                <input
                  type="radio"
                  name="format"
                  checked={value === format}
                  onChange={() => setFormat(value)}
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
            <input type="checkbox" checked={content} onChange={({ target }) => setContent(target.checked)} />
            Include content, such as diffs and output. A bundle verifies without it too.
          </label>
          <Failure of={{ error: start.error ?? cancel.error }} />
          {job && !start.busy && (
            <Outcome job={job} spent={job.downloadUrl === spentUrl} onDownload={setSpentUrl} />
          )}
          <div className="line">
            <span className="grow">
              {running && <progress aria-label="Exporting" value={job.progress} />}
            </span>
            {running && <Button onClick={() => cancel.run()}>Cancel export</Button>}
            <Button variant="primary" busy={start.busy} disabled={running} onClick={() => start.run()}>
              Export
            </Button>
          </div>
        </Dialog>
      )}
    </>
  );
}

function describe({ from, to, text, ...facets }: TraceFilter): string {
  const conditions = [
    from !== undefined && `from ${formatTime(from)}`,
    to !== undefined && `before ${formatTime(to)}`,
    ...FACETS.map((facet) => facets[facet] && `${FACET_LABELS[facet].toLowerCase()} ${facets[facet]}`),
    facets.session && `session ${facets.session}`,
    text && `containing “${text}”`,
  ].filter(Boolean);
  return conditions.length > 0
    ? `Only what matches: ${conditions.join('; ')}.`
    : 'The whole trail, with no filter.';
}

interface OutcomeProps {
  job: ExportJob;
  /** The link works once, so it is not offered again. */
  spent: boolean;
  onDownload: (url: string) => void;
}

function Outcome({ job: { state, format, error, file, downloadUrl }, spent, onDownload }: OutcomeProps) {
  if (state === 'running') return null;
  if (state === 'failed') return <Failure of={{ error }} />;
  if (state === 'cancelled') return <Notice tone="neutral">The last export was cancelled.</Notice>;
  const link = downloadUrl && !spent && (
    <a className="button" href={downloadUrl} download onClick={() => onDownload(downloadUrl)}>
      Download
    </a>
  );
  return (
    <>
      <Notice tone="good" action={link}>
        The last export ({FORMATS[format].name}) {file ? 'was saved' : link ? 'is ready' : 'was downloaded'}.
      </Notice>
      {file && <CopyField label="Exported file" value={file} />}
    </>
  );
}
