import { Shield, ShieldAlert, ShieldCheck } from 'lucide-react';
import { useState } from 'react';
import type { ChainState } from '../../shared/console/traces';
import { count } from '../../shared/count';
import { call } from '../console/transport';
import { useAction } from '../console/use-action';
import { useQuery } from '../console/use-query';
import { Button } from '../ui/button';
import { CopyField } from '../ui/copy-field';
import { Dialog } from '../ui/dialog';
import { Fact, Facts } from '../ui/facts';
import { Failure, Notice } from '../ui/notice';
import { SafeText } from '../ui/safe-text';
import { ExactTime } from '../ui/time';

const LOOKS = {
  unverified: { label: 'Chain not verified', icon: Shield, variant: 'plain' },
  intact: { label: 'Chain verified', icon: ShieldCheck, variant: 'plain' },
  broken: { label: 'Chain broken', icon: ShieldAlert, variant: 'danger' },
} as const;

export function ChainButton() {
  const [showing, setShowing] = useState(false);
  const { verification, progress } = useQuery('chainState', {}).data ?? {};
  const { label, ...look } = LOOKS[verification ? (verification.ok ? 'intact' : 'broken') : 'unverified'];
  return (
    <>
      <Button {...look} busy={progress !== undefined} onClick={() => setShowing(true)}>
        <span>{label}</span>
      </Button>
      {showing && <ChainDialog onClose={() => setShowing(false)} />}
    </>
  );
}

function ChainDialog({ onClose }: { onClose: () => void }) {
  const state = useQuery('chainState', {});
  const verify = useAction(() => call('verifyChain', {}));
  const { data } = state;
  return (
    <Dialog title="The audit chain" onClose={onClose}>
      <Failure of={state} />
      {data && (
        <>
          <Finding verification={data.verification} />
          <Facts>
            <Fact label="Stored">
              {count(data.records, 'record')} in {(data.storeBytes / 2 ** 20).toFixed(1)} MiB
            </Fact>
            <Fact label="Fingerprint">
              <CopyField label="Fingerprint" value={data.fingerprint} />
            </Fact>
          </Facts>
          <p className="muted">
            Give the fingerprint to whoever checks your bundles, apart from the bundles themselves.
          </p>
        </>
      )}
      <Failure of={verify} />
      <div className="line">
        <span className="grow">
          {data?.progress !== undefined && <progress aria-label="Verifying" value={data.progress} />}
        </span>
        <Button variant="primary" busy={verify.busy} onClick={() => verify.run()}>
          Verify now
        </Button>
      </div>
    </Dialog>
  );
}

function Finding({ verification }: Pick<ChainState, 'verification'>) {
  if (!verification)
    return <Notice tone="neutral">The chain has not been verified since Reins started.</Notice>;
  const { ok, fault, records, unsigned, prunedThrough, at } = verification;
  if (!ok)
    return (
      <Notice tone="bad">
        <strong>The chain is broken{fault && ` at record ${fault.seq}`}.</strong>{' '}
        {fault && <SafeText text={fault.message} />}
      </Notice>
    );
  return (
    <Notice tone="good">
      <strong>The chain was intact</strong> on <ExactTime at={at} />: {count(records, 'record')}.
      {Boolean(unsigned) && ` No signature covered the last ${unsigned} yet.`}
      {Boolean(prunedThrough) && ` Records up to ${prunedThrough} were pruned, under a signed marker.`}
    </Notice>
  );
}
