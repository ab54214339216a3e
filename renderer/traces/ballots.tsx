import type { Trace } from '../../shared/trace';
import { Badge } from '../ui/badge';
import { SafeText } from '../ui/safe-text';
import { Section } from '../ui/screen';
import { ExactTime } from '../ui/time';

/** Who decided from the hub, also where that was not enough. */
export function Ballots({ trace }: { trace: Trace }) {
  const ballots = [...(trace.ballots ?? []), ...(trace.decision?.ballots ?? [])];
  if (ballots.length === 0) return undefined;
  const description = trace.decision?.ballots
    ? 'Each was signed with that person’s passkey, and checked by the device.'
    : 'Each was signed with that person’s passkey. They did not settle the request.';
  return (
    <Section title="Ballots" description={description}>
      <ul className="panel" aria-label="Ballots">
        {ballots.map(({ name, outcome, at }, index) => (
          <li key={index} className="panel-row">
            <Badge tone={outcome === 'approved' ? 'good' : 'bad'}>{outcome}</Badge>
            <span className="cluster grow">
              <strong className="grow">
                <SafeText text={name} />
              </strong>
              <span className="muted">
                <ExactTime at={at} brief />
              </span>
            </span>
          </li>
        ))}
      </ul>
    </Section>
  );
}
