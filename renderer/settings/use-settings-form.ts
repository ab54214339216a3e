import { useState } from 'react';
import type { Settings } from '../../shared/settings';
import { call } from '../console/transport';
import { useAction } from '../console/use-action';

/**
 * A form over some of the settings. It holds only what the person has changed and not yet saved, and shows the rest
 * as it is stored now, so a second window never puts back an old value.
 */
export function useSettingsForm<Edits extends object>(
  settings: Settings,
  changesOf: (edits: Partial<Edits>) => Partial<Settings>,
) {
  const [edits, setEdits] = useState<Partial<Edits>>({});
  const [sent, setSent] = useState<{ over: Settings; changes: Partial<Settings> }>();
  const save = useAction(async () => {
    const changes = changesOf(edits);
    await call('updateSettings', changes);
    setSent({ over: settings, changes });
    setEdits((now) => (now === edits ? {} : now));
  });
  const isEdited = Object.keys(edits).length > 0;
  return {
    // What was saved is shown until the stored settings have been fetched again.
    stored: sent?.over === settings ? { ...settings, ...sent.changes } : settings,
    edits,
    edit: (change: Partial<Edits>) => setEdits({ ...edits, ...change }),
    save,
    saved: sent !== undefined && !isEdited,
  };
}
