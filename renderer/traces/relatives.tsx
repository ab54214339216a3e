import type { Trace } from '../../shared/trace';
import { SafeText } from '../ui/safe-text';
import { Section } from '../ui/screen';
import { StatusBadge } from './status-badge';
import { openTrace } from './trail-view';

export function Relatives({ title, traces }: { title: string; traces: Trace[] }) {
  return (
    traces.length > 0 && (
      <Section title={title}>
        <ul className="panel relatives">
          {traces.map(({ id, summary, status }) => (
            <li key={id}>
              <button type="button" className="panel-row" onClick={() => openTrace(id)}>
                <span className="grow truncate">
                  <SafeText text={summary} />
                </span>
                <StatusBadge status={status} />
              </button>
            </li>
          ))}
        </ul>
      </Section>
    )
  );
}
