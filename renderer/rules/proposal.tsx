import { type ReactNode, useState } from 'react';
import type { PolicyView } from '../../shared/console/rules';
import { useAction } from '../console/use-action';
import { Badge } from '../ui/badge';
import { Button } from '../ui/button';
import { Failure, Notice } from '../ui/notice';
import { RuleRow } from './rule-row';

interface ProposalProps {
  latest: NonNullable<PolicyView['proposal']>;
  onAccept: (digest: string) => Promise<unknown>;
  /** Says who wants what. */
  children: ReactNode;
}

/** G6: it stays on the version that was first shown, so a file that changes under the pointer is not accepted. */
export function Proposal({ latest, onAccept, children }: ProposalProps) {
  const [shown, show] = useState(latest);
  const accept = useAction(() => onAccept(shown.digest));
  if (shown.digest !== latest.digest) {
    return (
      <Notice tone="warn">
        <p>The file has changed again.</p>
        <Button onClick={() => show(latest)}>Show the new version</Button>
      </Notice>
    );
  }
  return (
    <>
      <Notice tone="warn">{children}</Notice>
      <ul className="panel" aria-label="Proposed changes">
        {latest.added.map((rule, index) => (
          <RuleRow key={`added ${index}`} rule={rule} aside={<Badge tone="accent">added</Badge>} />
        ))}
        {latest.removed.map((rule, index) => (
          <RuleRow key={`removed ${index}`} rule={rule} aside={<Badge tone="warn">removed</Badge>} />
        ))}
      </ul>
      <Failure of={accept} />
      <div className="cluster end">
        <Button busy={accept.busy} onClick={() => accept.run()}>
          Accept
        </Button>
      </div>
    </>
  );
}
