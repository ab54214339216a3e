import './rules.css';
import { Plus } from 'lucide-react';
import { useState } from 'react';
import { useQuery } from '../console/use-query';
import { Button } from '../ui/button';
import { Failure } from '../ui/notice';
import { Screen } from '../ui/screen';
import { ActionTester } from './action-tester';
import { EditDialog, type Editing } from './edit-dialog';
import { Grants } from './grants';
import { Policies } from './policies';

type View = 'policies' | 'tester' | 'grants';

export function RulesScreen() {
  const [view, setView] = useState<View>('policies');
  const [editing, setEditing] = useState<Editing>();
  const grants = useQuery('grants', {}, 'rules');
  const views: [View, string][] = [
    ['policies', 'Policy'],
    ['tester', 'Test an action'],
    ['grants', grants.data?.length ? `Grants (${grants.data.length})` : 'Grants'],
  ];
  return (
    <Screen
      title="Rules"
      actions={
        <Button variant="primary" icon={Plus} onClick={() => setEditing({ kind: 'add' })}>
          Add rule
        </Button>
      }
    >
      <div className="rule-views" role="group" aria-label="Views">
        {views.map(([name, label]) => (
          <button key={name} type="button" aria-pressed={view === name} onClick={() => setView(name)}>
            {label}
          </button>
        ))}
      </div>
      {view === 'policies' && <Policies onEdit={setEditing} />}
      <div hidden={view !== 'tester'}>
        <ActionTester />
      </div>
      {view === 'grants' && <Failure of={grants} />}
      {view === 'grants' && grants.data && <Grants grants={grants.data} />}
      {editing && <EditDialog editing={editing} onClose={() => setEditing(undefined)} />}
    </Screen>
  );
}
