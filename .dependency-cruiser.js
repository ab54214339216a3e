/** Each folder of `main/` may import itself, `shared/` and the layers below it. */
const LAYERS = [
  ['cli', 'desktop'],
  ['wiring'],
  ['console', 'demo'],
  ['agents', 'clients'],
  ['gate'],
  ['executors', 'approvals'],
  ['pages'],
  ['policy', 'sessions'],
  ['audit'],
  ['secrets', 'net'],
  ['store'],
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
      { path: inMain(LAYERS.slice(3).flat()) },
      { path: '^main/control-plane' },
    ),
    forbid(
      'agents-cannot-approve',
      { path: '^main/(agents|executors)/' },
      { path: '^main/approvals/approvals' },
    ),
    forbid('only-the-gate-runs-executors', { path: '^main/agents/' }, { path: '^main/executors/catalog' }),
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
    forbid('no-cycles', {}, { circular: true, viaOnly: { dependencyTypesNot: ['type-only'] } }),
  ],
  options: {
    exclude: '^(out|dist|test)/|\\.test\\.ts$',
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: 'tsconfig.json' },
  },
};
