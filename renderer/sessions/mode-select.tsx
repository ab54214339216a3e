import { type KeyboardEvent, useRef, useState } from 'react';
import { type Mode, MODE_DESCRIPTIONS } from '../../shared/modes';
import { Button } from '../ui/button';
import { Select } from '../ui/field';

interface ModeSelectProps {
  label: string;
  mode: Mode;
  modes: Mode[];
  onChange: (mode: Mode) => void;
}

/**
 * A closed menu changes with each arrow key or letter, and an agent would run in every mode on the way. So a mode
 * that is reached by a key waits for Enter or Apply, and is dropped by Escape or by leaving.
 */
export function ModeSelect({ label, mode, modes, onChange }: ModeSelectProps) {
  const [reached, setReached] = useState<Mode>();
  const byKey = useRef(false);
  const waiting = reached === mode ? undefined : reached;
  const options = [...new Set([...modes, mode])].map((value) => ({ value, label: value }));

  function apply(chosen: Mode) {
    setReached(undefined);
    onChange(chosen);
  }

  function onKeyDown(event: KeyboardEvent) {
    byKey.current = true;
    if (event.key === 'Escape') setReached(undefined);
    if (event.key !== 'Enter' || !waiting) return;
    event.preventDefault();
    apply(waiting);
  }

  return (
    <span
      className="line"
      onKeyDown={onKeyDown}
      onKeyUp={() => (byKey.current = false)}
      onPointerDown={() => (byKey.current = false)}
      onBlur={({ currentTarget, relatedTarget }) =>
        currentTarget.contains(relatedTarget) || setReached(undefined)
      }
    >
      <Select
        label={label}
        value={waiting ?? mode}
        options={options}
        title={MODE_DESCRIPTIONS[waiting ?? mode]}
        onChange={(chosen) => (byKey.current ? setReached(chosen) : apply(chosen))}
      />
      {waiting && (
        <Button variant="primary" onClick={() => apply(waiting)}>
          Apply
        </Button>
      )}
    </span>
  );
}
