import './connections.css';
import { useQuery } from '../console/use-query';
import { Failure } from '../ui/notice';
import { Credentials } from './credentials';
import { Databases } from './databases';
import { Fallbacks } from './fallbacks';

export function ConnectionSections() {
  const origins = useQuery('origins', {});
  const databases = useQuery('databases', {});
  return (
    <>
      <Failure of={origins} />
      {origins.data && <Credentials credentials={origins.data.credentials} />}
      {origins.data && <Fallbacks fallbacks={origins.data.fallbacks} />}
      <Failure of={databases} />
      {databases.data && <Databases databases={databases.data} />}
    </>
  );
}
