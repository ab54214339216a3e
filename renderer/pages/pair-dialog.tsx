import { useEffect, useRef, useState } from 'react';
import type { AgentView } from '../../shared/console/sessions';
import { setConnectingAgent } from '../console/store';
import { call } from '../console/transport';
import { useAction } from '../console/use-action';
import { Button } from '../ui/button';
import { Dialog } from '../ui/dialog';
import { Field } from '../ui/field';
import { Form, FormEnd } from '../ui/form';
import { Notice } from '../ui/notice';
import { PairingTerms, type PairingTarget } from './pairing-terms';

/** People copy the address from the page or from an MCP configuration, or type it without its scheme. */
function isThisReins(typed: string, baseUrl: string): boolean {
  const url = URL.parse(typed.includes('://') ? typed : `http://${typed}`);
  return url?.origin.replace('//localhost:', '//127.0.0.1:') === baseUrl;
}

/** The code lives in this component's state alone, and goes when it does (G7). */
export function PairDialog({ agents, onClose }: { agents: AgentView[]; onClose: () => void }) {
  const [code, setCode] = useState('');
  const [gateway, setGateway] = useState('');
  const [target, setTarget] = useState<PairingTarget>();
  const lookUp = useAction(async () => {
    const url = gateway.trim();
    const { baseUrl } = await call('gateway', {});
    const embedded = url === '' || isThisReins(url, baseUrl);
    if (!embedded && !/^https?:\/\/./i.test(url))
      throw new Error('Another gateway’s URL must start with https:// or http://.');
    setTarget(embedded ? { preview: await call('previewPairing', { code }) } : { gateway: url });
  });
  const candidates = agents.filter(({ guest }) => !guest);

  // After the dialog's own effect, since opening it moves the focus to its first button.
  const codeField = useRef<HTMLInputElement>(null);
  useEffect(() => codeField.current?.focus(), [target]);

  function connectAgent() {
    onClose();
    setConnectingAgent(true);
  }

  return (
    <Dialog title="Pair a page" onClose={onClose}>
      {candidates.length === 0 ? (
        <Notice tone="neutral" action={<Button onClick={connectAgent}>Connect an agent</Button>}>
          A page is paired to one of your agents, and you have none yet.
        </Notice>
      ) : target ? (
        <PairingTerms
          code={code}
          target={target}
          agents={candidates}
          onBack={() => setTarget(undefined)}
          onPaired={onClose}
        />
      ) : (
        <Form onSubmit={lookUp.run}>
          <Field
            ref={codeField}
            className="pairing-code"
            label="Pairing code"
            hint="The page shows it. It works once, and not for long."
            required
            maxLength={128}
            value={code}
            onChange={(event) => setCode(event.target.value)}
          />
          <Field
            label="Gateway URL (optional)"
            hint="Only if the page uses a gateway other than this Reins."
            inputMode="url"
            placeholder="https://gateway.example.com"
            maxLength={2000}
            value={gateway}
            onChange={(event) => setGateway(event.target.value)}
          />
          <FormEnd action={lookUp} onCancel={onClose}>
            Continue
          </FormEnd>
        </Form>
      )}
    </Dialog>
  );
}
