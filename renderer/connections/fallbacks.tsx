import { useState } from 'react';
import type { Output } from '../../shared/console/contract';
import { call } from '../console/transport';
import { Button } from '../ui/button';
import { Field } from '../ui/field';
import { SafeText } from '../ui/safe-text';
import { Section } from '../ui/screen';
import { ConnectionRow } from './connection-row';
import { SaveDialog } from './save-dialog';

type Fallback = Output<'origins'>['fallbacks'][number];

export function Fallbacks({ fallbacks }: { fallbacks: Fallback[] }) {
  const [editing, setEditing] = useState<{ old?: Fallback }>();
  return (
    <Section
      title="HTTP fallbacks"
      description="While an origin is failing or slow, requests that are safe to repeat go to its fallback, under the same rules."
      actions={<Button onClick={() => setEditing({})}>Add fallback</Button>}
    >
      {fallbacks.length > 0 && (
        <div className="panel">
          {fallbacks.map((one) => (
            <ConnectionRow
              key={one.origin}
              name={one.origin}
              loss="Its requests go to it alone, even while it is failing."
              onReplace={() => setEditing({ old: one })}
              onRemove={() => call('setFallback', { origin: one.origin, fallback: null })}
            >
              <p>
                Falls back to <SafeText text={one.fallback} />
              </p>
            </ConnectionRow>
          ))}
        </div>
      )}
      {editing && <FallbackDialog old={editing.old} all={fallbacks} onClose={() => setEditing(undefined)} />}
    </Section>
  );
}

function FallbackDialog({ old, all, onClose }: { old?: Fallback; all: Fallback[]; onClose: () => void }) {
  const [origin, setOrigin] = useState(old?.origin ?? '');
  const [fallback, setFallback] = useState(old?.fallback ?? '');
  return (
    <SaveDialog
      title="HTTP fallback"
      replaces={all.some((one) => one.origin === URL.parse(origin)?.origin)}
      onSave={() => call('setFallback', { origin, fallback })}
      onClose={onClose}
    >
      <Field
        label="Origin"
        placeholder="https://api.example.com"
        required
        readOnly={Boolean(old)}
        value={origin}
        onChange={({ target }) => setOrigin(target.value)}
      />
      <Field
        label="Falls back to"
        placeholder="https://backup.example.com"
        required
        value={fallback}
        onChange={({ target }) => setFallback(target.value)}
      />
    </SaveDialog>
  );
}
