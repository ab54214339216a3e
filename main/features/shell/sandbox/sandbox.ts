import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { messageOf, ReinsError } from '../../../../shared/errors';
import type { Look } from '../../../core/folders/listings';
import type { PolicyContext } from '../../../core/policy/decide';
import type { Session } from '../../../core/sessions/session';
import type { Workspace } from '../../../core/sessions/workspaces';
import { scrubbed } from '../../../platform/environment';
import { Git } from '../../../platform/git';
import { below, followLinks } from '../../../platform/paths';
import type { ProcessSpec } from '../../../platform/process-group';
import type { Confinement, SandboxBackEnd } from '../../../platform/sandbox/back-end';
import { chooseBackEnd } from '../../../platform/sandbox/choose-back-end';
import { selfTest } from '../../../platform/sandbox/self-test';
import { homeFolder } from '../../../platform/user-folders';
import type { Needs } from '../../services';
import type { Guarding } from '../staging/guarding';
import { Guards } from '../staging/guards';
import { NO_HOUSEKEEPING } from '../staging/in-place';
import { type Intention, Stage } from '../staging/stage';
import { removeTree } from '../staging/tree';
import { adviceOn } from './advice';
import { Concerns, secretFoldersAmong } from './concerns';
import { type AskHost, Egress } from './egress';
import type { Finding } from './findings';
import { SandboxFolders } from './folders';
import { withMovedSecrets } from './moved-secrets';
import { neededBy, toolsOf } from './named-paths';
import { packageStores } from './package-stores';
import { adviceOnSkipped, type Reading, readingBounds } from './reading';
import { restrictionsIn } from './restrictions';
import { SessionPlaces } from './session-places';
import { type Survey, surveyOf } from './survey';

export interface ConfinementRequest {
  command: string;
  session: Session;
  workspace: Workspace;
  policy: PolicyContext;
  background: boolean;
  intention: Omit<Intention, 'sharesRepository'>;
  /** Single files outside the workspace that it must see, even in the machine's temporary folder. */
  shares?: { path: string; writable: boolean }[];
  git: () => Promise<Git | undefined>;
  /** Whether it was given the power to use a secret file. */
  reveals: (path: string) => boolean;
  askHost: AskHost;
  askToKeep: Guarding['ask'];
}

type ReaderRequest = Pick<ConfinementRequest, 'workspace' | 'policy' | 'shares'> &
  Pick<Reading, 'programs' | 'needsRepository'> & { swept: string[] };

/** A command that is ready to start in the sandbox. */
export interface Confined extends Pick<Confinement, 'launch' | 'forwardPorts'> {
  /** What the sandbox refused, as far as this output shows it. */
  adviceOn(output: string): Promise<string[]>;
  keptIn: string;
  /** It works on git's real folders, so a refusal does not drop what it did there. */
  gitInPlace: boolean;
  /** For when it has ended. It lands what the command did to git and to protected files, or throws the refusal. */
  finish(): Promise<void>;
}

/** Works out a command's bounds from the rules, and has this OS's back end enforce them. */
export class Sandbox {
  private readonly backEnd: SandboxBackEnd;
  private readonly home: string;
  private readonly concerns: Concerns;
  private readonly folders: SandboxFolders;
  private readonly guards: Guards;
  private readonly places: SessionPlaces;
  private tested?: Promise<string | undefined>;

  constructor(
    private readonly services: Needs<
      'env' | 'clock' | 'dataFolder' | 'toolchain' | 'scope' | 'secretFiles' | 'listings'
    >,
  ) {
    const { env, clock, dataFolder, toolchain } = services;
    this.backEnd = chooseBackEnd(toolchain, clock);
    this.home = followLinks(homeFolder(env));
    this.concerns = new Concerns(this.home, services.listings);
    this.folders = new SandboxFolders(env, dataFolder);
    this.guards = new Guards(this.folders, clock);
    this.places = new SessionPlaces(this.backEnd, this.folders);
  }

  open(): void {
    const { toolchain, env } = this.services;
    this.folders.open((folder) =>
      Stage.recover(folder, (root) => Git.open(toolchain, root, env).catch(() => undefined)),
    );
  }

  async close(): Promise<void> {
    await Promise.all([this.guards.close(), this.places.close(), this.tested]);
  }

  /** Why commands cannot be confined here, with the fix. The sandbox is tested when this is first asked. */
  problem(): Promise<string | undefined> {
    const { toolchain, clock } = this.services;
    return (this.tested ??= toolchain.ready
      .then(() => this.backEnd.problem())
      .then((lack) => lack ?? selfTest(this.backEnd, toolchain, clock)));
  }

  confine(launch: ProcessSpec, request: ConfinementRequest): Promise<Confined> {
    return this.setUp(launch, request).catch(failToSetUp);
  }

  /** A likely reader shares nothing with its session, so that it can leave nothing behind. */
  async confineReader(
    launch: ProcessSpec,
    { workspace, policy, swept, programs, shares = [], ...request }: ReaderRequest,
  ) {
    const { home, folders } = this;
    const { root } = workspace;
    const temporary = await folders.make('tmp');
    try {
      const concerns = this.concerns.under(root, policy, ['deny', 'ask']);
      const look: Look = new Map();
      const survey = await this.survey({ workspace, reveals: () => false }, concerns, undefined, look);
      assertCoverable(survey);
      const findings = await concerns.inWorkspace(look);
      const heldBack = [...new Set([...survey.secrets, ...swept])];
      const bounds = readingBounds({
        ...{ ...request, root, home, findings, shares, programs: programs.map(followLinks) },
        heldBack: [...heldBack, this.services.dataFolder, folders.base],
      });
      const confinement = await this.backEnd.newPlace(temporary).confine(launch, bounds);
      return {
        launch: confinement.launch,
        adviceOn: () => adviceOnSkipped(swept, root),
        release: () => confinement.release().then(() => removeTree(temporary)),
      };
    } catch (error) {
      await removeTree(temporary);
      return failToSetUp(error);
    }
  }

  private async setUp(launch: ProcessSpec, request: ConfinementRequest): Promise<Confined> {
    const { home, folders } = this;
    const { env, dataFolder } = this.services;
    const { command, workspace, background, reveals, shares = [] } = request;
    const { root, parentRoot } = workspace;
    const { hasMounts } = this.backEnd;
    const concerns = this.concerns.under(root, request.policy);
    const needed = [...neededBy(command, launch.cwd, root, home), ...shares.map(({ path }) => path)];
    const tools = toolsOf(scrubbed(env), home);
    const stores = packageStores(env, folders, workspace, command, hasMounts);

    const [survey, outside] = await Promise.all([
      this.survey(request, concerns),
      concerns.outside(needed, tools),
    ]);
    assertCoverable(survey);
    const surveyAgain = () => this.survey(request, concerns, background ? undefined : survey.secrets);
    if (parentRoot !== undefined) {
      // The parent's secrets are as near to a worktree's command as its own.
      const look: Look = new Map();
      outside.findings.push(...(await this.concerns.under(parentRoot, request.policy).inWorkspace(look)));
      const secrets = await this.services.secretFiles.in(parentRoot, look);
      outside.findings.push(...secrets.map((path): Finding => ({ path, concerns: ['secret'] })));
    }
    const guarding = {
      ...{ root, survey, surveyAgain, hasMounts, ask: request.askToKeep, keptIn: folders.forRefused(root) },
      git: () => request.git().catch(() => undefined),
      isWritable: (path: string) => [root, folders.base].some((folder) => below(folder, path)),
    };
    const guard = await (background
      ? this.guards.background(guarding)
      : this.guards.foreground(guarding, {
          ...request.intention,
          sharesRepository: parentRoot !== undefined,
        }));

    const copied = guard.restrictions.flatMap(({ path, as }) => (as === 'replaced' ? path : []));
    const ours = [dataFolder, folders.base];
    const restrictions = [...restrictionsIn({ survey, outside, home, ours, copied, reveals })];
    const hidden = restrictions.flatMap((one) => (one.as === 'hidden' && !one.except ? one.path : []));
    const egress = new Egress(request.askHost, env);
    const confinement = await this.places
      .confine(
        request.session,
        { ...launch, env: { ...launch.env, ...stores.env, ...(!hasMounts && NO_HOUSEKEEPING) } },
        {
          workspace: root,
          writable: [
            root,
            stores.cache,
            ...(guard.writable ?? []),
            ...shares.flatMap(({ path, writable }) => (writable ? path : [])),
          ],
          visible: [home, ...tools, ...needed.filter((path) => !hidden.includes(path))],
          reserved: [...guard.reserved, ...survey.writeDenied.map((path) => ({ path }))],
          restrictions: [...restrictions, ...guard.restrictions, ...stores.restrictions],
          lasting: background,
          dial: (host, port, use) => egress.dial(host, port, use),
        },
      )
      .catch(async (error: unknown) => {
        await guard.finish([]);
        throw error;
      });
    guard.start?.(() => confinement.lifted());

    const unsearched = [...outside.unsearched.map(({ path }) => path), tmpdir()];
    const { hasSockets, forwardPorts } = confinement;
    const fixed = survey.gitFolders.filter((folder) => !copied.includes(folder));
    const circumstances = {
      fixed,
      survey,
      cwd: launch.cwd,
      home,
      background,
      hasSockets,
      hasMounts,
      hidden,
      unsearched,
    };
    const breaches = [confinement.launch.killedBy, guard.breached].filter((signal) => signal !== undefined);
    return {
      launch: { ...confinement.launch, killedBy: AbortSignal.any(breaches) },
      forwardPorts,
      keptIn: guarding.keptIn,
      gitInPlace: !hasMounts,
      adviceOn: async (output) => [...guard.notes.splice(0), ...(await adviceOn(output, circumstances))],
      async finish() {
        const lifted = confinement.lifted();
        await confinement.release();
        await guard.finish(lifted);
      },
    };
  }

  /** The secret files are looked for again unless they are `known`. */
  private async survey(
    { workspace: { id, root }, reveals }: Pick<ConfinementRequest, 'workspace' | 'reveals'>,
    concerns: ReturnType<Concerns['under']>,
    known?: string[],
    look: Look = new Map(),
  ) {
    const { secretFiles, listings } = this.services;
    const findings = await concerns.inWorkspace(look);
    const files = known ?? (await secretFiles.in(root, look));
    const folders = await secretFoldersAmong(findings);
    // A command gets each repository's settings, without their credentials.
    const found = [
      ...folders,
      ...files.filter(
        (path) => !path.endsWith(join('.git', 'config')) && !folders.some((folder) => below(folder, path)),
      ),
    ];
    const secrets =
      known ?? (await withMovedSecrets(listings, root, found, this.folders.lasting(id, 'secrets.json')));
    const { protectedFiles } = this.services.scope;
    return surveyOf({ root, findings, secrets, reveals, concernsOf: concerns.concernsOf, protectedFiles });
  }
}

function assertCoverable({ root, uncoverable: [path] }: Survey): void {
  if (path === undefined) return;
  const shown = (below(root, path) ?? path).toWellFormed();
  throw new Error(`It must guard ${shown}, and cannot, because that path is not UTF-8. Rename it.`);
}

function failToSetUp(error: unknown): never {
  throw new ReinsError(
    'SANDBOX_FAILED',
    `The sandbox could not be set up, so nothing ran: ${messageOf(error)} With unconfined: true, a person can let it run outside.`,
  );
}
