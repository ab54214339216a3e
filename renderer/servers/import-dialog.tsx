import { type ReactNode, useState } from 'react';
import type { ConfigSource, ServerCandidate } from '../../shared/console/servers';
import { call } from '../console/transport';
import { useAction } from '../console/use-action';
import { useQuery } from '../console/use-query';
import { Button } from '../ui/button';
import { Dialog } from '../ui/dialog';
import { Diff } from '../ui/diff';
import { Field, LinesField } from '../ui/field';
import { Form } from '../ui/form';
import { Failure, Notice } from '../ui/notice';
import { SafeText } from '../ui/safe-text';
import { useTrial } from './use-trial';

/** A pasted config lives in this dialog's state alone, and goes when it does (G7). */
export function ImportDialog({ onClose }: { onClose: () => void }) {
  const [found, setFound] = useState<{ source: ConfigSource; candidates: ServerCandidate[] }>();
  const read = useAction(async (source: ConfigSource) => {
    const candidates = await call('serverCandidates', { source });
    if (candidates.length === 0) throw new Error('That config has no MCP server other than Reins.');
    setFound({ source, candidates });
  });
  return (
    <Dialog title="Import MCP servers" onClose={onClose}>
      {found ? (
        <>
          <p>Importing starts a server and pins its tools. A command runs as you, outside the sandbox.</p>
          {found.candidates.map((candidate) => (
            <Candidate key={candidate.name} source={found.source} candidate={candidate} />
          ))}
          <div className="cluster end">
            <Button onClick={() => setFound(undefined)}>Back</Button>
            <Button onClick={onClose}>Done</Button>
          </div>
        </>
      ) : (
        <>
          <SourceForm busy={read.busy} onChoose={read.run} />
          <Failure of={read} />
        </>
      )}
    </Dialog>
  );
}

function SourceForm({ busy, onChoose }: { busy: boolean; onChoose: (source: ConfigSource) => void }) {
  const usual = useQuery('serverConfigs', {});
  const [file, setFile] = useState('');
  const [text, setText] = useState('');
  return (
    <Form onSubmit={() => onChoose(text.trim() ? { text } : { file })}>
      {usual.data?.map((config) => (
        <div key={config.file} className="cluster">
          <code className="server-launch muted grow">
            <SafeText text={config.file} />
          </code>
          <Button onClick={() => onChoose({ file: config.file })}>Read {config.client}</Button>
        </div>
      ))}
      <Field
        label="Path of a config"
        hint="JSON, JSON with comments, or TOML."
        required={!text.trim()}
        value={file}
        onChange={({ target }) => setFile(target.value)}
      />
      <LinesField label="Or paste it" placeholder='{ "mcpServers": { … } }' value={text} onChange={setText} />
      <div className="cluster end">
        <Button type="submit" variant="primary" busy={busy}>
          Find servers
        </Button>
      </div>
    </Form>
  );
}

function Candidate({ source, candidate }: { source: ConfigSource; candidate: ServerCandidate }) {
  const { name, shown, problem } = candidate;
  const [imported, setImported] = useState(false);
  const add = useTrial(name, () =>
    call('importServer', { source, name, shown }).then(() => setImported(true)),
  );
  return (
    <article className="server stack" aria-label={name}>
      <div className="cluster">
        <h3 className="grow">{name}</h3>
        {!imported && !problem && (
          <Button variant="primary" aria-label={`Import ${name}`} busy={add.busy} onClick={() => add.run()}>
            Import
          </Button>
        )}
      </div>
      {shown && (
        <code className="server-launch muted">
          <SafeText text={shown} multiline />
        </code>
      )}
      <Failure of={{ error: problem ?? add.error }} />
      {imported &&
        ('file' in source ? <OwnEntry file={source.file} name={name} /> : <StillThere name={name} />)}
    </article>
  );
}

function StillThere({ name, action }: { name: string; action?: ReactNode }) {
  return (
    <Notice tone="warn" action={action}>
      Imported. Now remove {name} from the client’s own config. Until you do, the client can call it without
      Reins, and its secrets stay in that file.
    </Notice>
  );
}

function OwnEntry({ file, name }: { file: string; name: string }) {
  const removal = useQuery('clientEntryRemoval', { file, name }, { live: false });
  const [removed, setRemoved] = useState(false);
  const remove = useAction((digest: string) =>
    call('removeClientEntry', { file, name, digest }).then(() => setRemoved(true)),
  );
  if (removed)
    return <Notice tone="good">Imported, and removed from the client’s config. Restart the client.</Notice>;
  const { data } = removal;
  return (
    <>
      <StillThere
        name={name}
        action={
          data && (
            <Button busy={remove.busy} onClick={() => remove.run(data.digest)}>
              Remove it there
            </Button>
          )
        }
      />
      {data && <Diff {...data.diff} />}
      <Failure of={{ error: removal.error ?? remove.error }} />
    </>
  );
}
