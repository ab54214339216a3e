import type { AgentSession } from '../shared/surface/protocol.js';
import type { Confirm } from './surface.js';
import type { PageStatus, ReinsPage } from './types.js';
import css from './widget.css?inline';

/** A click that was meant for whatever was there before must not answer a prompt. */
const SETTLE_MS = 700;

export function element<Tag extends keyof HTMLElementTagNameMap>(tag: Tag, ...children: (Node | string)[]) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

/** Only a person's click counts, never a script's. */
export function button(label: string, act: () => unknown): HTMLButtonElement {
  const made = element('button', label);
  made.onclick = ({ isTrusted }) => void (isTrusted && act());
  return made;
}

/** Spells out the characters that would hide or reorder what a person is agreeing to. */
export const visible = (text: string) =>
  text.replace(/(?!\n)[\p{Cc}\p{Cf}]/gu, (hidden) => `\\u{${hidden.codePointAt(0)?.toString(16)}}`);

/** The pairing panel and the prompt. A constructed style sheet and text nodes suit the strictest CSP. */
export class Widget {
  readonly host = document.createElement('reins-widget');
  private readonly root = this.host.attachShadow({ mode: 'open' });

  constructor() {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(css);
    this.root.adoptedStyleSheets = [sheet];
    // Outside the body, so that neither a framework nor a style on the body can remove it.
    document.documentElement.append(this.host);
  }

  showPanel(page: ReinsPage): void {
    const panel = element('section');
    panel.ariaLabel = 'Agent pairing';
    panel.ariaLive = 'polite';
    let expiry: ReturnType<typeof setTimeout>;
    const draw = () => {
      const { pairing } = page.status;
      const focused = panel.contains(this.root.activeElement);
      clearTimeout(expiry);
      if (pairing && pairing.expiresAt > Date.now())
        expiry = setTimeout(draw, pairing.expiresAt - Date.now());
      panel.replaceChildren(...panelContent(page.status, page));
      if (focused) panel.querySelector('button')?.focus();
    };
    page.subscribe(draw);
    draw();
    this.root.append(panel);
  }

  /** A panel that only says who is here, for a pairing that is made elsewhere. */
  showAgent(agent: AgentSession, revoke: () => unknown): void {
    this.root.append(element('section', agentRow(agent, button('Revoke', revoke))));
  }

  readonly confirm: Confirm = ({ agent, description, record, input }, signal) =>
    new Promise((resolve) => {
      const answer = (approved: boolean) => {
        prompt.remove();
        resolve(approved);
      };
      const buttons = [button('Deny', () => answer(false)), button('Approve', () => answer(true))];
      const details = [record, Object.keys(input).length > 0 && JSON.stringify(input, null, 2)];
      const prompt = element(
        'section',
        element('p', element('b', visible(agent)), ' asks to: ', description),
        ...details.flatMap((text) => (text ? element('pre', visible(text)) : [])),
        element('small', 'It may not be possible to undo this.'),
        element('div', ...buttons),
      );
      prompt.role = 'alertdialog';
      prompt.ariaLabel = 'An agent asks for approval';
      prompt.onkeydown = ({ key }) => void (key === 'Escape' && answer(false));
      for (const one of buttons) {
        one.disabled = true;
        setTimeout(() => (one.disabled = false), SETTLE_MS);
      }
      signal.addEventListener('abort', () => answer(false));
      this.root.prepend(prompt);
    });
}

function agentRow({ agentId, scope }: AgentSession, revoke: Node): Node {
  const who = element('p', element('b', visible(agentId)), ' is connected');
  who.title = `It may use: ${scope.join(', ')}`;
  return element('div', who, revoke);
}

function panelContent({ connection, agent, pairing, problem }: PageStatus, page: ReinsPage): Node[] {
  const pair = (label: string) => button(label, () => page.pair());
  const revoke = button('Revoke', () => page.revoke());
  if (agent) return [agentRow(agent, revoke)];
  if (pairing && pairing.expiresAt > Date.now()) {
    const until = new Date(pairing.expiresAt).toLocaleTimeString([], { timeStyle: 'short' });
    return [
      element('p', 'Enter this code in Reins, in Sessions.'),
      element('code', pairing.code),
      element('div', element('p', element('small', `Valid until ${until}.`)), pair('New code')),
    ];
  }
  if (connection === 'connecting')
    return [element('p', problem ?? 'Connecting…'), element('div', revoke, pair('Pair again'))];
  if (problem) return [element('p', problem), element('div', pair('Pair again'))];
  return [element('div', pair('Pair an agent'))];
}
