import type { HubStatus } from '../../../shared/console/hub/people';
import { Fact, Facts } from '../../ui/facts';
import { SafeText } from '../../ui/safe-text';
import { Screen } from '../../ui/screen';

export function AccountScreen({ hub: { me } }: { hub: HubStatus }) {
  return (
    <Screen title="Account">
      <Facts>
        <Fact label="Name">
          <SafeText text={me.name} />
        </Fact>
        <Fact label="Role">{me.role}</Fact>
      </Facts>
    </Screen>
  );
}
