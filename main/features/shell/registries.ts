import type { Operation } from '../../core/gate/executor';

/** The public package registries, each with all the hosts that an install uses. */
const REGISTRIES: Record<string, string[]> = {
  npm: ['registry.npmjs.org', 'registry.yarnpkg.com'],
  PyPI: ['pypi.org', 'files.pythonhosted.org'],
  'crates.io': ['index.crates.io', 'static.crates.io', 'crates.io'],
  'Go module': ['proxy.golang.org', 'sum.golang.org'],
  RubyGems: ['rubygems.org', 'index.rubygems.org'],
  Maven: ['repo.maven.apache.org', 'repo1.maven.org'],
  NuGet: ['api.nuget.org'],
  Packagist: ['repo.packagist.org'],
  JSR: ['jsr.io', 'npm.jsr.io'],
};

/** What a card about this host offers to allow for good, if it belongs to a registry. */
export function registryOffer(host: string): Operation['lasting'] {
  const [name, hosts] = Object.entries(REGISTRIES).find(([, known]) => known.includes(host)) ?? [];
  return (
    hosts && {
      id: 'registry',
      label: `Always allow the ${name} registry (${hosts.join(', ')}), for this agent and workspace`,
      rules: hosts.map((each) => ({ action: 'http/connect', where: { host: each } })),
    }
  );
}
