import { keyOf, type ListedTrace } from '../../shared/trace-key';
import { SafeText } from '../ui/safe-text';
import { Section } from '../ui/screen';
import { StatusBadge } from './status-badge';
import { openTrace } from './trail-view';

export function Relatives({ title, traces }: { title: string; traces: ListedTrace[] }) {
  return (
    traces.length > 0 && (
      <Section title={title}>
        <ul className="panel relatives">
          {traces.map((trace) => (
            <li key={trace.id}>
              <button type="button" className="panel-row" onClick={() => openTrace(keyOf(trace))}>
                <span className="grow truncate">
                  <SafeText text={trace.summary} />
                </span>
                <StatusBadge status={trace.status} />
              </button>
            </li>
          ))}
        </ul>
      </Section>
    )
  );
}
