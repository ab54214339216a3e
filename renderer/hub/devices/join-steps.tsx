import './devices.css';
import { Laptop } from 'lucide-react';
import { CopyField } from '../../ui/copy-field';
import { Link } from '../../ui/link';

export function JoinSteps({ link }: { link: string }) {
  return (
    <>
      <p>With Reins running on the device, run this there:</p>
      {/* Double quotes mean the same in every shell, and a well-formed invitation has nothing that they would expand. */}
      <CopyField label="the command" value={`reins join "${link}"`} />
      <details>
        <summary>Or paste the link there, in Settings</summary>
        <CopyField label="the link" value={link} />
      </details>
      <p>Reins then shows a card that says what the team will see, and joins only if you approve it.</p>
    </>
  );
}

/** For an invitation that someone has opened in a browser. Opening it uses nothing up. */
export function JoinPage({ link }: { link: string }) {
  return (
    <main className="disconnected">
      <div className="stack join-page">
        <span className="tile">
          <Laptop />
        </span>
        <h1>This invitation is for a device</h1>
        <JoinSteps link={link} />
        <Link to={{ screen: 'devices' }}>Go to the hub</Link>
      </div>
    </main>
  );
}
