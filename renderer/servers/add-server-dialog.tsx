import { useState } from 'react';
import { DEFAULT_TIMEOUT_S } from '../../shared/console/servers';
import { call } from '../console/transport';
import { useAction } from '../console/use-action';
import { Button } from '../ui/button';
import { Dialog } from '../ui/dialog';
import { Field, SelectField } from '../ui/field';
import { Form } from '../ui/form';
import { Failure } from '../ui/notice';
import { LinesField, TimeoutField } from './fields';

const KINDS = [
  { value: 'stdio', label: 'A command on this computer' },
  { value: 'http', label: 'A URL (Streamable HTTP)' },
] as const;

const BLANK = {
  name: '',
  command: '',
  args: '',
  env: '',
  url: '',
  headers: '',
  timeout: String(DEFAULT_TIMEOUT_S),
};

/** Secrets live in this component's state alone, and go when it does (G7). */
export function AddServerDialog({ onClose }: { onClose: () => void }) {
  const [type, setType] = useState<'stdio' | 'http'>('stdio');
  const [form, setForm] = useState(BLANK);
  const lines = (key: keyof typeof BLANK) => ({
    value: form[key],
    onChange: (value: string) => setForm({ ...form, [key]: value }),
  });
  const input = (key: keyof typeof BLANK) => ({
    required: true,
    value: form[key],
    onChange: ({ target }: { target: HTMLInputElement }) => lines(key).onChange(target.value),
  });
  const add = useAction(async () => {
    const launch =
      type === 'http'
        ? { type, url: form.url.trim(), headers: pairsIn(form.headers, ':') }
        : { type, command: form.command.trim(), args: linesIn(form.args), env: pairsIn(form.env, '=') };
    await call('addServer', { name: form.name.trim(), timeoutS: Number(form.timeout), launch });
    onClose();
  });
  return (
    <Dialog title="Add an MCP server" onClose={onClose}>
      <Form onSubmit={add.run}>
        <Field
          label="Name"
          hint={`Its tools become ${form.name || 'name'}__tool.`}
          maxLength={32}
          {...input('name')}
        />
        <SelectField label="Reached by" value={type} options={KINDS} onChange={setType} />
        {type === 'stdio' ? (
          <>
            <Field
              label="Command"
              hint="It runs as you, outside the sandbox."
              placeholder="npx"
              {...input('command')}
            />
            <LinesField
              label="Arguments, one on each line"
              example={'-y\nsome-mcp-server'}
              {...lines('args')}
            />
            <LinesField label="Environment, one on each line" example="API_TOKEN=…" {...lines('env')} />
          </>
        ) : (
          <>
            <Field label="URL" type="url" placeholder="https://example.com/mcp" {...input('url')} />
            <LinesField
              label="Headers, one on each line"
              example="Authorization: Bearer …"
              {...lines('headers')}
            />
          </>
        )}
        <TimeoutField {...lines('timeout')} />
        <p className="muted">
          Reins starts it now and pins its tools. Secrets are never shown again. If a client has this server
          too, remove it there, or its calls will bypass Reins.
        </p>
        <Failure of={add} />
        <div className="cluster end">
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" variant="primary" busy={add.busy}>
            Start and add
          </Button>
        </div>
      </Form>
    </Dialog>
  );
}

const linesIn = (text: string) =>
  text
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);

function pairsIn(text: string, joint: string): Record<string, string> {
  const pairs = linesIn(text).map((line, index): [string, string] => {
    const at = line.indexOf(joint);
    if (at < 1) throw new Error(`Line ${index + 1} needs a name, then “${joint}”, then a value.`);
    const value = line.slice(at + 1).trim();
    return [line.slice(0, at).trim(), value.replace(/^(["'])(.*)\1$/, '$2')];
  });
  return Object.fromEntries(pairs);
}
