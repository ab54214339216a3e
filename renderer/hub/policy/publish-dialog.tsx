import { History } from 'lucide-react';
import { useState } from 'react';
import { create } from 'zustand';
import { persist } from 'zustand/middleware';
import type { Output } from '../../../shared/console/contract';
import { goTo } from '../../console/navigation';
import { tabStorage } from '../../console/tab-storage';
import { call } from '../../console/transport';
import { useAction } from '../../console/use-action';
import { PolicyText } from '../../rules/policy-text';
import { ReplayResult } from '../../rules/replay-result';
import { Blocks } from '../../ui/blocks';
import { Button } from '../../ui/button';
import { Dialog } from '../../ui/dialog';
import { tellDone } from '../../ui/done';
import { Failure, Notice } from '../../ui/notice';
import { SafeText } from '../../ui/safe-text';
import { appendToLog } from '../passkeys';

const STARTER = `# forbid_modes: [bypassPermissions]
# require_sandbox: true
# send_content: true
rules:
  # - effect: ask
  #   action: tool/exec/shell
  #   where: { cmd: 'terraform apply *' }
  #   reviewers: { group: platform, count: 2 }
`;

export interface Opened {
  text?: string;
  /** The version that was in force when editing began. */
  against: number;
}

/** A draft outlives its dialog and a reload, until it is published or discarded. */
const useDraft = create<{ draft?: Required<Opened> }>()(
  persist(() => ({}), { name: 'reins.policy-draft', storage: tabStorage() }),
);
const keep = (draft?: Required<Opened>) => useDraft.setState({ draft });

/** Publishing comes only after the draft has been replayed, and its changes shown. */
export function PublishDialog({ opened, onClose }: { opened: Opened; onClose: () => void }) {
  const kept = useDraft((state) => state.draft);
  const start = opened.text ?? STARTER;
  const { text, against } = kept ?? { text: start, against: opened.against };
  const [trial, setTrial] = useState<Output<'tryPolicy'> & { text: string }>();
  const tryIt = useAction(async () => setTrial({ ...(await call('tryPolicy', { text })), text }));
  return (
    <Dialog
      title={trial ? `Publish version ${trial.against + 1}?` : 'Edit the managed policy'}
      onClose={onClose}
    >
      {trial ? (
        <Review trial={trial} begunAt={against} onBack={() => setTrial(undefined)} onPublished={onClose} />
      ) : (
        <>
          <PolicyText
            text={text}
            isChanged={text !== start}
            onChange={(changed) => keep({ text: changed, against })}
          />
          <Failure of={tryIt} />
          <div className="cluster end">
            {kept && <Button onClick={() => keep(undefined)}>Discard the draft</Button>}
            <Button variant="primary" icon={History} busy={tryIt.busy} onClick={() => tryIt.run()}>
              Replay and review
            </Button>
          </div>
        </>
      )}
    </Dialog>
  );
}

interface ReviewProps {
  trial: Output<'tryPolicy'> & { text: string };
  begunAt: number;
  onBack: () => void;
  onPublished: () => void;
}

function Review({ trial, begunAt, onBack, onPublished }: ReviewProps) {
  const { text, against, head, diff, replay, warnings } = trial;
  const isSame = diff.kind === 'diff' && diff.patch === '';
  const publish = useAction(async () => {
    await appendToLog({ kind: 'policy', text }, head);
    keep(undefined);
    tellDone(`Version ${against + 1} is published. Each device takes it when it is next in reach.`);
    goTo({ screen: 'rules' });
    onPublished();
  });
  return (
    <div className="stack policy-review">
      {against > begunAt && (
        <Notice tone="warn">
          Version {against} was published while you were editing. What your draft lacks of it shows below as
          removed.
        </Notice>
      )}
      {isSame ? (
        <Notice tone="neutral">This is the text that is in force already.</Notice>
      ) : (
        <Blocks blocks={[diff]} />
      )}
      {warnings.length > 0 && (
        <Notice tone="warn">
          <SafeText text={warnings.join('\n')} multiline />
        </Notice>
      )}
      <ReplayResult {...replay} />
      <Failure of={publish} />
      <div className="cluster end">
        <Button onClick={onBack}>Back</Button>
        <Button variant="primary" disabled={isSame} busy={publish.busy} onClick={() => publish.run()}>
          Sign and publish
        </Button>
      </div>
    </div>
  );
}
