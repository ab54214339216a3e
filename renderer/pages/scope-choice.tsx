import type { CapabilityEffect, Offer } from '../../shared/surface/protocol';
import { Badge, type Tone } from '../ui/badge';
import { SafeText } from '../ui/safe-text';

const TONES: Record<CapabilityEffect, Tone> = { read: 'neutral', write: 'accent', destructive: 'bad' };

interface ScopeChoiceProps {
  offers: Offer[];
  scope: string[];
  onChange: (scope: string[]) => void;
}

export function ScopeChoice({ offers, scope, onChange }: ScopeChoiceProps) {
  return (
    <fieldset className="scope-choice">
      <legend>What the agent may do</legend>
      <div className="panel">
        {offers.map(({ id, description, effect }) => (
          <label key={id} className="choice">
            <input
              type="checkbox"
              checked={scope.includes(id)}
              onChange={({ target }) =>
                onChange(target.checked ? [...scope, id] : scope.filter((kept) => kept !== id))
              }
            />
            <span className="grow">
              <code>
                <SafeText text={id} />
              </code>
              {description && (
                <span className="muted">
                  <SafeText text={description} />
                </span>
              )}
            </span>
            {effect ? (
              <Badge tone={TONES[effect]}>{effect}</Badge>
            ) : (
              <Badge tone="warn">effect not known yet</Badge>
            )}
          </label>
        ))}
      </div>
      {scope.length === 0 && <p className="muted">Tick at least one.</p>}
    </fieldset>
  );
}
