import type { Approvals } from '../core/approvals/approvals';
import type { Features } from '../core/features';
import { startApp } from './app/feature';
import { startApprovals } from './approvals/feature';
import { startClientTools } from './client-tools/feature';
import { startConnect } from './connect/feature';
import { startDatabase } from './database/feature';
import { startDelegates } from './delegates/feature';
import { startDemo } from './demo/feature';
import { startErasure } from './erasure/feature';
import { startFiles } from './files/feature';
import { startHistory } from './history/feature';
import { startHttp } from './http/feature';
import { startMemory } from './memory/feature';
import { startNotifications } from './notifications/feature';
import { startPages } from './pages/feature';
import { startPause } from './pause/feature';
import { startPlans } from './plans/feature';
import { startRules } from './rules/feature';
import { startScripts } from './scripts/feature';
import { startServers } from './servers/feature';
import type { Services } from './services';
import { startSessionPage } from './session-page/feature';
import { startSessions } from './sessions/feature';
import { startShell } from './shell/feature';
import { startSkills } from './skills/feature';
import { startTeam } from './team/feature';
import { startWorktrees } from './worktrees/feature';

interface Start {
  /** G1: it can approve, so it is no service. Only the features that a person decides through are handed it. */
  approvals: Approvals;
  /** The path of Pling's tenants file. */
  gatewayConfig?: string;
}

/** One line for each feature. One that builds on another is handed it here. Gives those that the entries and hosts use. */
export function addFeatures(features: Features, services: Services, { approvals, gatewayConfig }: Start) {
  const pages = features.add(startPages(services, gatewayConfig, (question) => approvals.ask(question)));
  const history = features.add(startHistory(services));
  const shell = features.add(startShell(services, history));
  const servers = features.add(startServers(services, history));
  const skills = features.add(startSkills(services));
  const delegates = features.add(startDelegates(services));
  const rules = features.add(startRules(services));
  const demo = features.add(startDemo(services, pages, rules));
  features.add(startFiles(services, history));
  features.add(startErasure(services, history));
  features.add(startHttp(services));
  features.add(startDatabase(services));
  features.add(startScripts(services));
  features.add(startPlans(services));
  features.add(startWorktrees(services, history));
  features.add(startMemory(services));
  features.add(startNotifications(services));
  features.add(startClientTools(history));
  features.add(startApp(services));
  features.add(startPause(services, approvals));
  features.add(startApprovals(services, approvals));
  const team = features.add(startTeam(services, approvals, () => shell.sandboxProblem()));
  const connect = features.add(startConnect(services));
  features.add(startSessions(services, delegates, connect));
  features.add(startSessionPage(services));
  return { pages, shell, team, servers: servers.servers, skills: skills.skills, demo: demo.demo };
}
