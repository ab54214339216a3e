// The extension's service worker. It joins each tab to its popup, its badge and Reins.
import { messageOf } from '../errors.js';
import { reachTools } from '../webmcp.js';
import type { FromContent, FromPopup, TabView } from './messages.js';
import { accessTo, Tab } from './tab.js';

const tabs = new Map<number, Tab>();
const popups = new Map<number, chrome.runtime.Port>();
/** Why a tab's pairing ended while its popup was closed. */
const untold = new Map<number, TabView>();

function badgeOf({ phase, agent, suspended, reachesReins, origin, problem }: TabView, isUntold: boolean) {
  if (phase === 'asking') return { text: '?', color: '#b45309', title: 'Confirm the pairing in Reins' };
  if (isUntold) return { text: '!', color: '#5b606b', title: problem ?? '' };
  if (phase !== 'paired') return { text: '', color: '#5b606b', title: '' };
  if (suspended)
    return { text: 'II', color: '#5b606b', title: `Suspended until this tab is back at ${origin}` };
  if (!reachesReins) return { text: 'II', color: '#5b606b', title: 'Reins is not running' };
  return { text: 'ON', color: '#4f52d3', title: `${agent?.agentId ?? 'An agent'} is using this tab` };
}

/** The extension has access to a site only while one of its tabs is paired, or is about to be. */
async function giveBackAccess(): Promise<void> {
  const { origins = [] } = await chrome.permissions.getAll();
  const inUse = [...tabs.values()].flatMap(({ view }) =>
    view.phase === 'choosing' ? [] : accessTo(view.origin).origins,
  );
  const spare = origins.filter((origin) => !inUse.includes(origin));
  if (spare.length > 0) await chrome.permissions.remove({ origins: spare });
}

function draw(tab: Tab): void {
  const { id: tabId, view } = tab;
  if (tabs.get(tabId) !== tab) return;
  popups.get(tabId)?.postMessage(view);
  if (view.phase === 'ended') {
    tabs.delete(tabId);
    if (view.problem && !popups.has(tabId)) untold.set(tabId, view);
    void giveBackAccess();
  }
  drawBadge(tabId, view);
}

function drawBadge(tabId: number, view: TabView): void {
  const { text, color, title } = badgeOf(view, untold.has(tabId));
  // These fail for a tab that has closed.
  void Promise.allSettled([
    chrome.action.setBadgeText({ tabId, text }),
    chrome.action.setBadgeBackgroundColor({ tabId, color }),
    chrome.action.setTitle({ tabId, title }),
  ]);
}

async function viewFor(tabId: number): Promise<TabView> {
  const known = tabs.get(tabId)?.view ?? untold.get(tabId);
  untold.delete(tabId);
  if (known) return known;
  const { url = '', title = '' } = await chrome.tabs.get(tabId);
  const origin = URL.parse(url)?.origin ?? '';
  if (!/^https?:/.test(origin))
    return { phase: 'ended', origin: '', problem: 'Only a web page can be paired.' };
  const tab = new Tab(tabId, origin, title, draw);
  tabs.set(tabId, tab);
  return tab.view;
}

chrome.runtime.onConnect.addListener((popup) => {
  // A script in a page could connect too, and only the popup speaks for the person.
  if (popup.sender?.origin !== location.origin) return popup.disconnect();
  const tabId = Number(popup.name);
  popups.set(tabId, popup);
  popup.onMessage.addListener((message: FromPopup) => {
    const tab = tabs.get(tabId);
    if (message.type === 'revoke') tab?.end();
    // The browser's question can close the popup, so the worker is what waits for the answer.
    else tab?.pair(message.agentId, message.scope).catch((error: unknown) => tab.end(messageOf(error)));
  });
  popup.onDisconnect.addListener(() => {
    if (popups.get(tabId) !== popup) return;
    popups.delete(tabId);
    if (tabs.get(tabId)?.view.phase === 'choosing') tabs.get(tabId)?.end();
  });
  void viewFor(tabId).then((view) => {
    drawBadge(tabId, view);
    if (popups.get(tabId) === popup) popup.postMessage(view);
  });
});

chrome.runtime.onMessage.addListener(
  (message: FromContent, { tab: sender, origin, documentId = '' }, reply) => {
    const tab = tabs.get(sender?.id ?? -1);
    if (!tab || tab.view.origin !== origin) return false;
    if (message.type === 'revoke') {
      tab.end();
      return false;
    }
    const target = { tabId: tab.id, documentIds: [documentId] };
    chrome.scripting
      .executeScript({ target, world: 'MAIN', func: reachTools, args: [message.call ?? null] })
      .then(
        ([frame]) => reply(frame?.result ?? { failure: 'The page gave no answer.' }),
        (error: unknown) => reply({ failure: messageOf(error) }),
      );
    return true;
  },
);

chrome.tabs.onUpdated.addListener((tabId, { status }) => {
  // A page that cannot be reached just now is tried again when it has loaded.
  if (status)
    tabs
      .get(tabId)
      ?.follow()
      .catch(() => {});
});
chrome.tabs.onRemoved.addListener((tabId) => {
  tabs.get(tabId)?.end();
  untold.delete(tabId);
});
chrome.permissions.onRemoved.addListener(({ origins = [] }) => {
  for (const tab of tabs.values()) {
    const [needed = ''] = accessTo(tab.view.origin).origins;
    if (tab.view.phase === 'paired' && origins.includes(needed))
      tab.end('The extension’s access to this site was removed.');
  }
});
// No pairing outlasts the browser.
chrome.runtime.onStartup.addListener(() => void giveBackAccess());
