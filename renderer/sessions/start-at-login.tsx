import { call } from '../console/transport';
import { useAction } from '../console/use-action';
import { useQuery } from '../console/use-query';
import { Failure } from '../ui/notice';

export function StartAtLogin() {
  const { data } = useQuery('startsAtLogin', {});
  const set = useAction((enabled: boolean) => call('setStartsAtLogin', { enabled }));
  if (!data) return null;
  return (
    <>
      <label className="line">
        <input type="checkbox" checked={data.enabled} onChange={({ target }) => set.run(target.checked)} />
        Start Reins at login
      </label>
      <Failure of={set} />
    </>
  );
}
