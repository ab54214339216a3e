import { useEffect, useEffectEvent } from 'react';

export const MODIFIER = navigator.userAgent.includes('Mac')
  ? { key: 'Meta', label: '⌘' }
  : { key: 'Control', label: 'Ctrl' };

/**
 * Shortcuts, named like `j` or `Mod+Enter`. None fires behind a dialog or with another modifier down. A bare
 * key is left to a field that has the focus, and a chord that is held down fires once.
 */
export function useKeys(shortcuts: Partial<Record<string, () => void>>): void {
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    if (event.altKey || event.shiftKey || event.isComposing || document.querySelector('dialog[open]')) return;
    const chord = event.ctrlKey || event.metaKey;
    // A field of one line has no use for the page keys.
    const fields = event.key.startsWith('Page') ? 'textarea, select' : 'input, textarea, select';
    const typing = event.target instanceof Element && event.target.matches(fields);
    const shortcut = shortcuts[chord ? `Mod+${event.key}` : event.key];
    if (!shortcut || (chord ? event.repeat : typing)) return;
    event.preventDefault();
    shortcut();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent) => onKey(event);
    addEventListener('keydown', listener);
    return () => removeEventListener('keydown', listener);
  }, []);
}
