import './connections.css';
import { useQuery } from '../console/use-query';
import { Failure } from '../ui/notice';
import { Credentials } from './credentials';
import { Databases } from './databases';
import { Fallbacks } from './fallbacks';

export function ConnectionSections() {
  const connections = useQuery('connections', {}, 'sessions');
  const { data } = connections;
  return (
    <>
      <Failure of={connections} />
      {data && (
        <>
          <Credentials credentials={data.credentials} />
          <Fallbacks fallbacks={data.fallbacks} />
          <Databases databases={data.databases} />
        </>
      )}
    </>
  );
}
