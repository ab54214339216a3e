import type { Gap } from '../../shared/audit';
import type { Overview as Figures } from '../../shared/console/traces';
import { count } from '../../shared/count';
import type { TraceFilter } from '../../shared/trace-filter';
import { useQuery } from '../console/use-query';
import { formatDuration } from '../ui/format';
import { Failure } from '../ui/notice';
import { SafeText } from '../ui/safe-text';
import { Scroller, Section } from '../ui/screen';
import { ExactTime } from '../ui/time';
import { PeriodChart } from './period-chart';
import { useBundleId, useTrailView } from './trail-view';

const ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;
const MOST_GAPS = 200;
const CAUSES: Record<Gap['cause'], string> = {
  stopped: 'Reins was not running',
  crashed: 'Reins had crashed',
  paused: 'Reins was paused',
  pruned: 'Records were pruned',
};

export function Overview({ filter }: { filter: TraceFilter }) {
  const bundle = useBundleId();
  const overview = useQuery('overview', { bundle, filter, zone: ZONE }, { live: !bundle });
  const { step = 0, periods = [], authorities = [], gaps } = overview.data ?? {};
  return (
    <Scroller label="Overview">
      <div className="detail-body">
        <Failure of={overview} />
        {!overview.data && !overview.error && <p className="muted">Counting…</p>}
        {overview.data && periods.length === 0 && <p className="muted">No trace matches.</p>}
        {periods.length > 0 && (
          <div className="charts">
            <PeriodChart
              title="Activity"
              periods={periods}
              step={step}
              measure="traces"
              format={(n) => count(n, 'trace')}
            />
            <PeriodChart
              title="Refusals"
              periods={periods}
              step={step}
              measure="refusals"
              format={(n) => count(n, 'refusal')}
            />
            <PeriodChart
              title="Waiting for a person"
              periods={periods}
              step={step}
              measure="waitedMs"
              format={formatDuration}
            />
          </div>
        )}
        {authorities.length > 0 && <Durations authorities={authorities} />}
        {gaps && <Gaps recorded={gaps} />}
        {overview.data && !gaps && (
          <p className="muted">Choose a device to see when Reins was not watching there.</p>
        )}
      </div>
    </Scroller>
  );
}

function Durations({ authorities }: Pick<Figures, 'authorities'>) {
  const longest = Math.max(...authorities.map(({ p95Ms }) => p95Ms));
  return (
    <Section
      title="Time taken, by authority"
      description="Of the actions that ran to an end, without the wait for a person. Accurate to 10%."
    >
      <table className="figures">
        <thead>
          <tr>
            {['Authority', 'Ran', 'P50', 'P95'].map((label) => (
              <th key={label}>{label}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {authorities.map(({ authority, traces, p50Ms, p95Ms }) => (
            <tr key={authority}>
              <td>
                <SafeText text={authority} />
              </td>
              <td>{traces.toLocaleString('en')}</td>
              {[p50Ms, p95Ms].map((ms, column) => (
                <td key={column} className="measured">
                  {formatDuration(ms)}
                  <svg aria-hidden>
                    <rect width={`${(100 * ms) / longest}%`} height="100%" rx={2} />
                  </svg>
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </Section>
  );
}

function Gaps({ recorded }: { recorded: Gap[] }) {
  // A selection lacks the records that gaps are worked out from, but its manifest states them.
  const verification = useTrailView((view) => view.bundle?.verification);
  const selection = verification?.complete === false;
  const gaps = selection ? (verification.gaps ?? []) : recorded;
  return (
    <Section title="Gaps" description="Times when Reins let nothing through, or was not there to see.">
      {selection && (
        <p>This bundle is a selection. It states {count(gaps.length, 'gap')} in the time that it covers.</p>
      )}
      {gaps.length === 0 && !selection && <p>No gap was recorded in this time.</p>}
      {gaps.length > MOST_GAPS && (
        <p>
          The latest {MOST_GAPS} of {gaps.length}. Choose a shorter time to see others.
        </p>
      )}
      <ul className="events">
        {gaps
          .slice(-MOST_GAPS)
          .reverse()
          .map(({ cause, from, to }, index) => (
            <li key={index}>
              <strong>{CAUSES[cause]}</strong>
              <span>
                {from ? <ExactTime at={from} /> : 'The beginning'} to{' '}
                {to ? <ExactTime at={to} /> : 'the end of the trail'}
              </span>
            </li>
          ))}
      </ul>
    </Section>
  );
}
