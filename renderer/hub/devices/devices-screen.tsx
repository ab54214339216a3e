import './devices.css';
import { Laptop, Plus } from 'lucide-react';
import { useState } from 'react';
import type { Output } from '../../../shared/console/contract';
import { DEVICES_A_PAGE, type DeviceView } from '../../../shared/console/hub/devices';
import type { HubStatus } from '../../../shared/console/hub/people';
import { goTo, useAddress } from '../../console/navigation';
import { call } from '../../console/transport';
import { useAction } from '../../console/use-action';
import { useQuery } from '../../console/use-query';
import { Button } from '../../ui/button';
import { Dialog } from '../../ui/dialog';
import { EmptyState } from '../../ui/empty-state';
import { Failure } from '../../ui/notice';
import { Screen } from '../../ui/screen';
import { Time } from '../../ui/time';
import { ViewTabs } from '../../ui/view-tabs';
import { DeviceRow } from './device-row';
import { JoinSteps } from './join-steps';

const TABS = ['In the team', 'In trouble', 'Gone'] as const;
type Tab = (typeof TABS)[number];
const VIEWS: Record<Tab, DeviceView> = { 'In the team': 'joined', 'In trouble': 'troubled', Gone: 'gone' };

/** The address's item is what is searched for, so a link to a device is one with its id. */
export function DevicesScreen({ hub }: { hub: HubStatus }) {
  const text = useAddress(({ item }) => item ?? '');
  const [place, setPlace] = useState<{ text: string; tab?: Tab; page: number }>({ text, page: 0 });
  if (place.text !== text) setPlace({ ...place, text, page: 0 });
  const { tab = 'In the team', page } = place;
  const query = useQuery('devices', { view: VIEWS[tab], text: text.slice(0, 200), page });
  // The last answer stays while the next is fetched, so that typing does not make the list blink.
  const [found, setFound] = useState(query.data);
  if (query.data && query.data !== found) setFound(query.data);
  const counts = query.data?.counts;
  if (counts && text && !place.tab && counts.joined === 0 && counts.gone > 0)
    setPlace({ ...place, tab: 'Gone' });
  if (query.data?.devices.length === 0 && page > 0) setPlace({ ...place, page: page - 1 });

  const [invitation, setInvitation] = useState<Output<'inviteDevice'>>();
  const invite = useAction(() => call('inviteDevice', {}).then(setInvitation));
  const add = (
    <Button variant="primary" icon={Plus} busy={invite.busy} onClick={() => invite.run()}>
      Add a device
    </Button>
  );
  const hasNone = counts && !text && counts.joined + counts.gone === 0;
  return (
    <Screen title="Devices" actions={!hasNone && add}>
      <Failure of={invite} />
      <Failure of={query} />
      {hasNone && (
        <EmptyState icon={Laptop} title="No devices yet" actions={add}>
          A device is a machine on which Reins watches agents. Once it has joined, its requests can be decided
          from here, and its records go to the team&apos;s trail.
        </EmptyState>
      )}
      {found && !hasNone && (
        <div className="stack">
          <ViewTabs
            views={TABS}
            current={tab}
            counts={Object.fromEntries(TABS.map((each) => [each, found.counts[VIEWS[each]]]))}
            onChange={(chosen) => setPlace({ text, tab: chosen, page: 0 })}
          />
          <input
            type="search"
            aria-label="Search devices"
            placeholder="Search by name, owner or id"
            maxLength={200}
            spellCheck={false}
            value={text}
            onChange={({ target }) => goTo({ screen: 'devices', item: target.value }, { replace: true })}
          />
          {found.devices.length === 0 ? (
            <p className="muted">{text ? 'No device here matches that.' : NONE[tab]}</p>
          ) : (
            <ul className="panel" aria-label="Devices" aria-busy={!query.data}>
              {found.devices.map((device) => (
                <DeviceRow key={device.id} device={device} policy={found.policy} me={hub.me} />
              ))}
            </ul>
          )}
          <Pages
            page={page}
            total={found.counts[VIEWS[tab]]}
            onTurn={(to) => setPlace({ ...place, page: to })}
          />
        </div>
      )}
      {invitation && (
        <Dialog title="Add a device" onClose={() => setInvitation(undefined)}>
          <JoinSteps link={invitation.link} />
          <p className="muted">
            The device will be yours, so keep the line to yourself. It works once, and expires{' '}
            <Time at={invitation.expiresAt} />.
          </p>
        </Dialog>
      )}
    </Screen>
  );
}

const NONE: Record<Tab, string> = {
  'In the team': 'No device is in the team now.',
  'In trouble': 'No device has an alert, is silent, or lacks the latest policy.',
  Gone: 'No device has left, or been removed.',
};

function Pages({ page, total, onTurn }: { page: number; total: number; onTurn: (page: number) => void }) {
  if (total <= DEVICES_A_PAGE) return undefined;
  const [first, last] = [page * DEVICES_A_PAGE + 1, Math.min((page + 1) * DEVICES_A_PAGE, total)];
  return (
    <nav className="line" aria-label="Pages">
      <span className="grow muted">
        {first.toLocaleString('en')} to {last.toLocaleString('en')} of {total.toLocaleString('en')}
      </span>
      <Button disabled={page === 0} onClick={() => onTurn(page - 1)}>
        Previous
      </Button>
      <Button disabled={last === total} onClick={() => onTurn(page + 1)}>
        Next
      </Button>
    </nav>
  );
}
