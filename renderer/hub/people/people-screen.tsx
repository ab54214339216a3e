import './people.css';
import { UserPlus } from 'lucide-react';
import { useState } from 'react';
import type { Teammate } from '../../../shared/team/roster';
import { goTo, useAddress } from '../../console/navigation';
import { mayCall } from '../../console/store';
import { useQuery } from '../../console/use-query';
import { Badge } from '../../ui/badge';
import { Button } from '../../ui/button';
import { Link } from '../../ui/link';
import { Failure, Notice } from '../../ui/notice';
import { SafeText } from '../../ui/safe-text';
import { Screen, Section } from '../../ui/screen';
import { ViewTabs } from '../../ui/view-tabs';
import { Invitations } from './invitations';
import { InviteDialog } from './invite-dialog';
import { ROLES } from './person-fields';
import { PersonPage } from './person-page';
import { TeamHistory } from './team-history';

const HISTORY = 'history';

export function PeopleScreen() {
  const item = useAddress((address) => address.item);
  const roster = useQuery('roster', {});
  const [inviting, setInviting] = useState(false);
  const mayChange = mayCall('appendEntry');
  const open = mayChange ? roster.data?.people.find(({ id }) => id === item) : undefined;
  const invite = mayCall('invitePerson') && (
    <Button icon={UserPlus} onClick={() => setInviting(true)}>
      Invite a person
    </Button>
  );
  return (
    <Screen title="People" actions={invite}>
      <Failure of={roster} />
      {roster.data && open ? (
        <PersonPage key={open.id} person={open} head={roster.data.head} />
      ) : (
        <>
          <ViewTabs
            views={['Roster', 'History']}
            current={item === HISTORY ? 'History' : 'Roster'}
            onChange={(view) => goTo({ screen: 'people', item: view === 'History' ? HISTORY : undefined })}
          />
          {item === HISTORY && <TeamHistory />}
          {item !== HISTORY && roster.data && (
            <>
              {mayChange && <Invitations roster={roster.data} />}
              <RosterList people={roster.data.people} mayChange={mayChange} />
            </>
          )}
        </>
      )}
      {inviting && <InviteDialog onClose={() => setInviting(false)} />}
    </Screen>
  );
}

function RosterList({ people, mayChange }: { people: Teammate[]; mayChange: boolean }) {
  const adminPasskeys = people.flatMap(({ role, passkeys }) => (role === 'admin' ? passkeys : []));
  return (
    <Section title={people.length === 1 ? '1 person' : `${people.length} people`}>
      {mayChange && adminPasskeys.length === 1 && (
        <Notice tone="warn">
          One passkey runs this team. If it is lost, nobody can change the roster or the policy again. Invite
          a second admin, or <Link to={{ screen: 'account' }}>add another passkey</Link>.
        </Notice>
      )}
      <ul className="panel">
        {people
          .toSorted((one, other) => one.name.localeCompare(other.name))
          .map((person) => (
            <li key={person.id} className="panel-row">
              <div className="grow">
                <strong>
                  {mayChange ? (
                    <Link to={{ screen: 'people', item: person.id }}>
                      <SafeText text={person.name} />
                    </Link>
                  ) : (
                    <SafeText text={person.name} />
                  )}
                </strong>
                <p className="muted">
                  <SafeText text={describe(person)} />
                </p>
              </div>
              <Badge tone={person.role === 'admin' ? 'accent' : 'neutral'}>{ROLES[person.role].label}</Badge>
            </li>
          ))}
      </ul>
    </Section>
  );
}

function describe({ groups, passkeys: { length }, account }: Teammate): string {
  return [
    ...(groups.length > 0 ? [`In ${groups.join(', ')}`] : []),
    length === 1 ? '1 passkey' : `${length || 'No'} passkeys`,
    ...(account ? ['Signs in through the provider'] : []),
  ].join(' · ');
}
