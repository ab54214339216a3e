import { useEffect } from 'react';
import { create } from 'zustand';
import { SECOND } from '../../shared/limits';
import { SafeText } from './safe-text';

const SHOWN_MS = 8 * SECOND;

const useDone = create<{ latest?: { text: string } }>(() => ({}));

/** Confirms an act whose only other sign is that something has left the screen. */
export const tellDone = (text: string) => useDone.setState({ latest: { text } });

/** It floats and takes no clicks, so that it moves and hides nothing that the person is about to press. */
export function Done() {
  const latest = useDone((state) => state.latest);
  useEffect(() => {
    if (!latest) return;
    const timer = setTimeout(() => useDone.setState({ latest: undefined }), SHOWN_MS);
    return () => clearTimeout(timer);
  }, [latest]);
  return (
    <div className="done" aria-live="polite">
      {latest && (
        <p className="tone-good">
          <SafeText text={latest.text} />
        </p>
      )}
    </div>
  );
}
