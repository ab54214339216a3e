import './console/no-eval';
import './ui/theme.css';
import './ui/kit.css';
import { followAddress } from './console/navigation';
import { connect, useConsole } from './console/store';
import { App } from './shell/app';
import { render } from './shell/render';

followAddress();
useConsole.setState({ role: 'owner' });
connect();
render(<App />);
