import { useEffect, useState } from 'react';

/** Longer than a double click, whose second half would otherwise land on what comes next. */
const SETTLE_MS = 500;

/** True once `shown` has been true for a moment. */
export function useSettled(shown: boolean): boolean {
  const [settled, setSettled] = useState(false);
  useEffect(() => {
    if (!shown) return;
    const timer = setTimeout(() => setSettled(true), SETTLE_MS);
    return () => clearTimeout(timer);
  }, [shown]);
  return settled;
}
