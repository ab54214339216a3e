import { useState } from 'react';
import { DEFAULT_TIMEOUT_S, type ServerEntry } from '../../shared/console/servers';
import { call } from '../console/transport';
import { Dialog } from '../ui/dialog';
import { Field, LinesField, SelectField } from '../ui/field';
import { Form, FormEnd } from '../ui/form';
import { TimeoutField } from './timeout-field';
import { useTrial } from './use-trial';

const KINDS = [
  { value: 'stdio', label: 'A command on this computer' },
  { value: 'http', label: 'A URL (Streamable HTTP)' },
] as const;

const BLANK = {
  name: '',
  command: '',
  args: '',
  env: '',
  cwd: '',
  url: '',
  clientId: '',
  clientSecret: '',
  only: '',
  except: '',
  headers: '',
  timeout: String(DEFAULT_TIMEOUT_S),
};

/** Secrets live in this component's state alone, and go when it does (G7). */
export function ServerDialog({ editing, onClose }: { editing?: ServerEntry; onClose: () => void }) {
  const [type, setType] = useState(editing?.launch.type ?? 'stdio');
  const [form, setForm] = useState(editing ? formOf(editing) : BLANK);
  const lines = (key: keyof typeof BLANK) => ({
    value: form[key],
    onChange: (value: string) => setForm({ ...form, [key]: value }),
  });
  const input = (key: keyof typeof BLANK) => ({
    required: true,
    value: form[key],
    onChange: ({ target }: { target: HTMLInputElement }) => lines(key).onChange(target.value),
  });
  const optional = (key: keyof typeof BLANK) => ({ ...input(key), required: false });
  const add = useTrial(form.name.trim(), () =>
    call(editing ? 'updateServer' : 'addServer', entryOf(type, form)).then(onClose),
  );
  return (
    <Dialog title={editing ? `Edit ${editing.name}` : 'Add an MCP server'} onClose={onClose}>
      <Form onSubmit={add.run}>
        <Field
          label="Name"
          hint={`Its tools become ${form.name || 'name'}__tool.`}
          maxLength={32}
          readOnly={editing !== undefined || add.busy}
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
              placeholder={'-y\nsome-mcp-server'}
              {...lines('args')}
            />
            <LinesField label="Environment, one on each line" placeholder="API_TOKEN=…" {...lines('env')} />
          </>
        ) : (
          <>
            <Field label="URL" type="url" placeholder="https://example.com/mcp" {...input('url')} />
            <LinesField
              label="Headers, one on each line"
              placeholder="Authorization: Bearer …"
              {...lines('headers')}
            />
          </>
        )}
        <details>
          <summary>More settings</summary>
          <div className="stack">
            <TimeoutField {...lines('timeout')} />
            {type === 'stdio' ? (
              <Field
                label="Folder to start in"
                hint="By default it is your home folder."
                {...optional('cwd')}
              />
            ) : (
              <>
                <Field
                  label="OAuth client id"
                  hint="Only for a server whose makers have you register a client."
                  {...optional('clientId')}
                />
                <Field label="OAuth client secret" type="password" {...optional('clientSecret')} />
              </>
            )}
            <LinesField
              label="Offer only these tools, one on each line"
              placeholder="search"
              {...lines('only')}
            />
            <LinesField
              label="Never offer these tools, one on each line"
              placeholder="delete_all"
              {...lines('except')}
            />
          </div>
        </details>
        <p className="muted">
          {editing
            ? 'Reins tries the change first. Leave [secret] as it is to keep that secret.'
            : 'Reins starts it now and pins its tools. Secrets are never shown again. If a client has this server too, remove it there, or its calls will bypass Reins.'}
        </p>
        <FormEnd action={add} onCancel={onClose}>
          {editing ? 'Start and save' : 'Start and add'}
        </FormEnd>
      </Form>
    </Dialog>
  );
}

function formOf({ name, timeoutS, launch, onlyTools = [], exceptTools = [] }: ServerEntry): typeof BLANK {
  const pairs = (values: Record<string, string>, joint: string) =>
    Object.entries(values)
      .map((pair) => pair.join(joint))
      .join('\n');
  const common = {
    ...BLANK,
    name,
    timeout: String(timeoutS),
    only: onlyTools.join('\n'),
    except: exceptTools.join('\n'),
  };
  return launch.type === 'http'
    ? { ...common, url: launch.url, headers: pairs(launch.headers, ': ') }
    : {
        ...common,
        command: launch.command,
        args: launch.args.join('\n'),
        env: pairs(launch.env, '='),
        cwd: launch.cwd ?? '',
      };
}

function entryOf(type: 'stdio' | 'http', form: typeof BLANK): ServerEntry {
  const listed = (text: string) => (text.trim() ? linesIn(text) : undefined);
  const [id, secret] = [form.clientId.trim(), form.clientSecret.trim() || undefined];
  return {
    name: form.name.trim(),
    timeoutS: Number(form.timeout),
    onlyTools: listed(form.only),
    exceptTools: listed(form.except),
    oauthClient: type === 'http' && id ? { id, secret } : undefined,
    launch:
      type === 'http'
        ? { type, url: form.url.trim(), headers: pairsIn(form.headers, ':') }
        : {
            type,
            command: form.command.trim(),
            args: linesIn(form.args),
            env: pairsIn(form.env, '='),
            cwd: form.cwd.trim() || undefined,
          },
  };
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
