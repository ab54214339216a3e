import { FolderOpen } from 'lucide-react';
import { useState } from 'react';
import type { OpenBundle } from '../../shared/console/traces';
import { count } from '../../shared/count';
import { call } from '../console/transport';
import { useAction } from '../console/use-action';
import { Button } from '../ui/button';
import { Dialog } from '../ui/dialog';
import { Field } from '../ui/field';
import { Form } from '../ui/form';
import { Failure, Notice } from '../ui/notice';
import { SafeText } from '../ui/safe-text';
import { showBundle } from './trail-view';

export function OpenBundleButton() {
  const [asking, setAsking] = useState(false);
  const [file, setFile] = useState('');
  const desktop = window.reins !== undefined;
  const open = useAction(async () => {
    const bundle = await call('openBundle', desktop ? {} : { file });
    setAsking(false);
    if (bundle) showBundle(bundle);
  });
  function ask() {
    setAsking(true);
    if (desktop) open.run();
  }
  return (
    <>
      <Button icon={FolderOpen} onClick={ask}>
        <span>Open a bundle…</span>
      </Button>
      {asking && (
        <Dialog title="Open a bundle" onClose={() => setAsking(false)}>
          <Form onSubmit={open.run}>
            <p>It is verified first, then shown read-only. Nothing is added to your own trail.</p>
            {!desktop && (
              <Field
                label="Path of the bundle"
                hint="On the machine where Reins runs."
                required
                value={file}
                onChange={({ target }) => setFile(target.value)}
              />
            )}
            <Failure of={open} />
            <div className="cluster end">
              <Button type="submit" variant="primary" busy={open.busy}>
                {desktop ? 'Choose a file…' : 'Open'}
              </Button>
            </div>
          </Form>
        </Dialog>
      )}
    </>
  );
}

export function BundleBanner({ bundle: { id, file, verification } }: { bundle: OpenBundle }) {
  const close = useAction(() => call('closeBundle', { id }).then(() => showBundle()));
  return (
    <div className="banners">
      <Notice
        tone={verification.complete ? 'accent' : 'warn'}
        action={
          <Button busy={close.busy} onClick={() => close.run()}>
            Close bundle
          </Button>
        }
      >
        <p>
          <strong>Read-only bundle:</strong> <SafeText text={file} />
        </p>
        <p>
          {count(verification.records, 'record')} verified.{' '}
          {verification.complete
            ? 'It is complete.'
            : 'It is a selection, which cannot prove that nothing was left out.'}
          {Boolean(verification.prunedThrough) &&
            ` Records up to ${verification.prunedThrough} had been pruned.`}
          {verification.abridged &&
            ` Content was erased from, or left out of, ${count(verification.abridged, 'record')}.`}
        </p>
        <p>
          Signed by <code className="safe-text">{verification.fingerprint}</code>
          {verification.machine && <SafeText text={` on ${verification.machine}`} />}. Compare this with the
          fingerprint that its owner gave you.
        </p>
      </Notice>
      <Failure of={close} />
    </div>
  );
}
