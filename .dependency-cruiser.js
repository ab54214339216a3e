/** Each folder of `main/` may import itself, `shared/` and the layers below it. */
const LAYERS = [
  ['cli', 'desktop'],
  ['wiring'],
  ['entries'],
  ['features'],
  ['clients'],
  ['core'],
  ['storage'],
  ['platform'],
  ['base'],
];

const inMain = (folders) => `^main/(${folders.join('|')})/`;
const forbid = (name, from, to) => ({ name, severity: 'error', from, to });

export default {
  forbidden: [
    ...LAYERS.slice(1).map((layer, at) =>
      forbid(`layer-${layer[0]}`, { path: inMain(layer) }, { path: inMain(LAYERS.slice(0, at + 1).flat()) }),
    ),
    forbid(
      'only-the-top-builds-the-control-plane',
      { path: inMain(LAYERS.slice(1).flat()) },
      { path: '^main/control-plane' },
    ),
    forbid(
      'agents-cannot-approve',
      { path: '^main/(entries|features)/', pathNot: '^main/features/(approvals/|pause/|team/|index)' },
      { path: '^main/core/approvals/approvals' },
    ),
    forbid('only-the-gate-runs-executors', { path: '^main/entries/' }, { path: '^main/core/gate/catalog' }),
    forbid(
      'the-core-has-no-sql-mcp-or-http',
      { path: '^main/core/' },
      {
        path: 'node_modules/(@types/)?(better-sqlite3|pg|hono|@modelcontextprotocol)/|^main/storage/database',
      },
    ),
    forbid(
      'the-core-is-handed-its-storage',
      { path: '^main/core/' },
      { path: '^main/storage/', dependencyTypesNot: ['type-only'] },
    ),
    forbid(
      'a-feature-knows-another-only-by-its-service',
      { path: '^main/features/([^/]+)/' },
      { path: '^main/features/', pathNot: '^main/features/($1/|(services|host)\\.ts$|[^/]+/feature\\.ts$)' },
    ),
    forbid('only-its-command-loads-the-hub', { pathNot: '^(hub/|main/cli/hub\\.ts$)' }, { path: '^hub/' }),
    forbid(
      'the-hub-runs-no-action',
      { path: '^hub/' },
      { path: '^(main/(cli|desktop|wiring|features|control-plane)|preload|renderer)' },
    ),
    forbid('shared-stands-alone', { path: '^shared/' }, { path: '^(main|preload|renderer|page)/' }),
    forbid(
      'no-node-in-a-browser',
      { path: '^(shared|preload|renderer|page)/' },
      { dependencyTypes: ['core'] },
    ),
    forbid('no-main-in-a-browser', { path: '^(preload|renderer|page)/' }, { path: '^main/' }),
    forbid('no-interface-in-main', { path: '^main/' }, { path: '^(preload|renderer)/' }),
    forbid(
      'electron-stays-in-its-folders',
      { pathNot: '^(main/desktop|preload)/' },
      { path: 'node_modules/electron/' },
    ),
    forbid('no-cycles', {}, { circular: true }),
  ],
  options: {
    exclude: '^(out|dist|test)/|\\.test\\.ts$',
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: 'tsconfig.json' },
  },
};
