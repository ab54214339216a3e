import { useState } from 'react';
import { useQuery } from '../../console/use-query';
import { Button } from '../../ui/button';
import { Failure, Notice } from '../../ui/notice';
import { SafeText } from '../../ui/safe-text';
import { Section } from '../../ui/screen';
import { ExactTime } from '../../ui/time';

const AT_ONCE = 100;

export function TeamHistory() {
  const history = useQuery('teamHistory', {});
  const [shown, setShown] = useState(AT_ONCE);
  if (!history.data) return <Failure of={history} />;
  const { entries, setAside } = history.data;
  return (
    <Section
      title="The team’s log"
      description="An admin’s passkey signed each entry, and every device checks them all for itself."
    >
      {setAside > 0 && (
        <Notice tone="warn">
          Somebody has written to the database directly. Rows that no admin signed had no effect, and are kept
          in its table <code>refused_entries</code> ({setAside} in all).
        </Notice>
      )}
      <ol className="panel team-history">
        {entries.slice(0, shown).map(({ seq, at, by, summary }) => (
          <li key={seq} className="panel-row">
            <span className="muted">{seq}</span>
            <p className="grow">
              <strong>
                <SafeText text={by} />
              </strong>{' '}
              <SafeText text={summary} />
            </p>
            <span className="muted">
              <ExactTime at={at} />
            </span>
          </li>
        ))}
      </ol>
      {entries.length > shown && (
        <Button onClick={() => setShown(shown + AT_ONCE)}>Show earlier entries</Button>
      )}
    </Section>
  );
}
