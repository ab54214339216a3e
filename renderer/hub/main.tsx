import '../console/no-eval';
import '../ui/theme.css';
import '../ui/kit.css';
import { followAddress } from '../console/navigation';
import { connect } from '../console/store';
import { render } from '../shell/render';
import { HubApp } from './app';
import { followHubStatus } from './hub-status';

followAddress();
followHubStatus();
connect();
render(<HubApp />);
