import type { Gap } from '../../shared/audit';
import type { Overview as Figures } from '../../shared/console/traces';
import { useQuery } from '../console/use-query';
import { count, formatDuration } from '../ui/format';
import { Failure } from '../ui/notice';
import { SafeText } from '../ui/safe-text';
import { Scroller, Section } from '../ui/screen';
import { ExactTime } from '../ui/time';
import { PeriodChart } from './period-chart';
import { useIsBundle, useTrailView } from './trail-view';

const MOST_GAPS = 200;
const CAUSES: Record<Gap['cause'], string> = {
  stopped: 'Reins was not running',
  crashed: 'Reins had crashed',
  paused: 'Reins was paused',
  pruned: 'Records were pruned',
};

export function Overview({ from, to }: { from?: number; to?: number }) {
  const bundle = useIsBundle();
  const overview = useQuery('overview', { bundle, from, to }, { live: !bundle });
  const { periods = [], authorities = [], gaps } = overview.data ?? {};
  return (
    <Scroller label="Overview">
      <div className="detail-body">
        <Failure of={overview} />
        {gaps && periods.length === 0 && <p className="muted">No action has ended in this time.</p>}
        {periods.length > 0 && (
          <div className="charts">
            <PeriodChart
              title="Activity"
              periods={periods}
              measure="traces"
              format={(n) => count(n, 'trace')}
            />
            <PeriodChart
              title="Refusals"
              periods={periods}
              measure="refusals"
              format={(n) => count(n, 'refusal')}
            />
            <PeriodChart
              title="Waiting for a person"
              periods={periods}
              measure="waitedMs"
              format={formatDuration}
            />
          </div>
        )}
        {authorities.length > 0 && <Durations authorities={authorities} />}
        {gaps && <Gaps gaps={gaps} />}
      </div>
    </Scroller>
  );
}

function Durations({ authorities }: Pick<Figures, 'authorities'>) {
  const longest = Math.max(...authorities.map(({ p95Ms }) => p95Ms));
  return (
    <Section title="Time taken, by authority" description="Without the wait for a person. Accurate to 10%.">
      <table className="figures">
        <thead>
          <tr>
            {['Authority', 'Traces', 'P50', 'P95'].map((label) => (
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

function Gaps({ gaps }: { gaps: Gap[] }) {
  const selection = useTrailView((view) => view.bundle?.verification.complete === false);
  return (
    <Section title="Gaps" description="Times when Reins let nothing through, or was not there to see.">
      {selection && <p>This bundle is a selection, so there may be gaps that it does not show.</p>}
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
