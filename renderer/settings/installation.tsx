import type { Status } from '../../shared/console/app';
import { CopyField } from '../ui/copy-field';
import { Fact, Facts } from '../ui/facts';
import { Section } from '../ui/screen';

const KEY_STORAGE: Record<Status['keyStorage'], string> = {
  keychain: 'In the OS keychain.',
  file: 'In an owner-only file in the data folder.',
};

export function Installation({ status }: { status: Status }) {
  return (
    <Section title="This installation">
      <Facts>
        <Fact label="MCP URL">
          <CopyField label="MCP URL" value={status.mcpUrl} />
        </Fact>
        <Fact label="Data folder">
          <CopyField label="Data folder" value={status.dataDir} />
        </Fact>
        <Fact label="Signing key">{KEY_STORAGE[status.keyStorage]}</Fact>
        <Fact label="Version">{status.version}</Fact>
      </Facts>
    </Section>
  );
}
