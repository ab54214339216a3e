import { type ReactNode, StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { ignoreRepeatedPresses } from '../ui/single-presses';

export function render(app: ReactNode): void {
  ignoreRepeatedPresses();
  const root = document.getElementById('root');
  if (root) createRoot(root).render(<StrictMode>{app}</StrictMode>);
}
