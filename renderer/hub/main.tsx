import '../console/no-eval';
import '../ui/theme.css';
import '../ui/kit.css';
import { hubTransport } from '../console/http-transport';
import { followAddress } from '../console/navigation';
import { connect } from '../console/store';
import { render } from '../shell/render';
import { HubApp } from './app';
import { followHubStatus } from './hub-status';

// Signing in or out in one tab does so in all.
hubTransport.onOtherCredential(() => location.reload());
followAddress();
followHubStatus();
connect();
render(<HubApp />);
