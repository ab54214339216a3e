import type { AgentChoice } from '../../shared/surface/extension.js';
import type { Offer } from '../../shared/surface/protocol.js';
import { button, element, visible } from '../widget.js';
import type { FromPopup, TabView } from './messages.js';

type Send = (message: FromPopup) => void;

function offerRow({ id, description = '', effect = 'destructive' }: Offer) {
  const box = Object.assign(element('input'), {
    type: 'checkbox',
    value: id,
    checked: effect !== 'destructive',
  });
  const words = element('span', element('code', id), element('small', visible(description)));
  return {
    box,
    row: element('label', box, words, Object.assign(element('em', effect), { className: effect })),
  };
}

function pairingForm(offers: Offer[], agents: AgentChoice[], send: Send): HTMLFormElement {
  const rows = offers.map(offerRow);
  const options = agents.map(
    ({ id, name, workspace }) => new Option(workspace ? `${name} · ${workspace}` : name, id),
  );
  // With several agents none is chosen, so that a page never goes to one by accident.
  const agent = element(
    'select',
    ...(agents.length > 1 ? [new Option('Choose an agent', '')] : []),
    ...options,
  );
  const pair = element('button', 'Pair');
  const form = element(
    'form',
    element('fieldset', element('legend', 'What the agent may do'), ...rows.map(({ row }) => row)),
    element('label', 'Agent', agent),
    element('small', 'The browser asks for access to this site, and then you confirm in Reins.'),
    pair,
  );
  const scope = () => rows.filter(({ box }) => box.checked).map(({ box }) => box.value);
  const check = () => (pair.disabled = scope().length === 0 || agent.value === '');
  form.onchange = check;
  check();
  form.onsubmit = (event) => {
    event.preventDefault();
    send({ type: 'pair', agentId: agent.value, scope: scope() });
  };
  return form;
}

function contentOf(view: TabView, send: Send): Node[] {
  const { phase, origin, reachesReins, agents, offers, agent, suspended, problem } = view;
  const say = (text: string) => element('p', text);
  const end = (label: string) => button(label, () => send({ type: 'revoke' }));
  if (phase === 'ended')
    return [
      say(problem ?? 'This tab is not paired.'),
      ...(origin ? [button('Start again', () => location.reload())] : []),
    ];
  if (phase === 'asking') return [say('Confirm the pairing in Reins, under Approvals.'), end('Cancel')];
  if (phase === 'paired') {
    let state = ' is using this tab. It may use:';
    if (suspended) state = ' is suspended until this tab is back at that site. It may then use:';
    else if (!reachesReins) state = ' is waiting for Reins to start again. It may then use:';
    const scope = (agent?.scope ?? []).map((id) => element('li', element('code', id)));
    return [
      element('p', element('b', visible(agent?.agentId ?? 'An agent')), state),
      element('ul', ...scope),
      end('Revoke'),
    ];
  }
  if (reachesReins === false) return [say('Reins is not running. Start it, and this will go on by itself.')];
  if (!agents || !offers) return [say('Looking at the page…')];
  if (agents.length === 0) return [say('Reins has no agents yet. Connect one there, under Sessions.')];
  return [pairingForm(offers, agents, send)];
}

void chrome.tabs.query({ active: true, currentWindow: true }).then(([tab]) => {
  const worker = chrome.runtime.connect({ name: String(tab?.id) });
  worker.onMessage.addListener((view: TabView) => {
    const content = contentOf(view, (message) => worker.postMessage(message));
    document.querySelector('main')?.replaceChildren(element('h1', view.origin || 'Reins'), ...content);
  });
});
