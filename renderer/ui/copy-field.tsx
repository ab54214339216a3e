import { Check, Copy } from 'lucide-react';
import { useState } from 'react';
import { useAction } from '../console/use-action';
import { Button } from './button';
import { Failure } from './notice';
import { SafeText } from './safe-text';

export function CopyField({ label, value }: { label: string; value: string }) {
  const [copied, setCopied] = useState<string>();
  const copy = useAction(() => navigator.clipboard.writeText(value).then(() => setCopied(value)));
  return (
    <>
      <div className="copy-field" role="group" aria-label={label}>
        <code className="grow">
          <SafeText text={value} multiline />
        </code>
        <Button
          variant="quiet"
          icon={copied === value ? Check : Copy}
          aria-label={`${copied === value ? 'Copied' : 'Copy'} ${label}`}
          onClick={() => copy.run()}
          onBlur={() => setCopied(undefined)}
        />
      </div>
      <Failure of={copy} />
    </>
  );
}
