import './rules.css';
import { Plus } from 'lucide-react';
import { useState } from 'react';
import { goTo, useAddress } from '../console/navigation';
import { useQuery } from '../console/use-query';
import { Button } from '../ui/button';
import { Failure } from '../ui/notice';
import { Screen } from '../ui/screen';
import { ViewTabs } from '../ui/view-tabs';
import { ActionTester } from './action-tester';
import { EditDialog, type Editing } from './edit-dialog';
import { Grants } from './grants';
import { Policies } from './policies';

const VIEWS = ['Policy', 'Test an action', 'Grants'] as const;
const ITEMS = { Policy: undefined, 'Test an action': 'test', Grants: 'grants' };

export function RulesScreen() {
  const view = useAddress(({ item }) => VIEWS.find((name) => ITEMS[name] === item) ?? 'Policy');
  const setView = (name: keyof typeof ITEMS) => goTo({ screen: 'rules', item: ITEMS[name] });
  const [editing, setEditing] = useState<Editing>();
  const grants = useQuery('grants', {});
  return (
    <Screen
      title="Rules"
      actions={
        <Button variant="primary" icon={Plus} onClick={() => setEditing({ kind: 'add' })}>
          Add rule
        </Button>
      }
    >
      <ViewTabs views={VIEWS} current={view} onChange={setView} counts={{ Grants: grants.data?.length }} />
      {view === 'Policy' && <Policies onEdit={setEditing} />}
      <div hidden={view !== 'Test an action'}>
        <ActionTester />
      </div>
      {view === 'Grants' && <Failure of={grants} />}
      {view === 'Grants' && grants.data && <Grants grants={grants.data} />}
      {editing && <EditDialog editing={editing} onClose={() => setEditing(undefined)} />}
    </Screen>
  );
}
