import './console/no-eval';
import './ui/theme.css';
import './ui/kit.css';
import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { followAddress } from './console/navigation';
import { connect } from './console/store';
import { App } from './shell/app';
import { ignoreRepeatedPresses } from './ui/single-presses';

followAddress();
connect();
ignoreRepeatedPresses();

const root = document.getElementById('root');
if (root)
  createRoot(root).render(
    <StrictMode>
      <App />
    </StrictMode>,
  );
