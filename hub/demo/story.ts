/** What a demo's device offers its script. */
export interface DemoAgent {
  call(request: {
    name: string;
    arguments: Record<string, unknown>;
  }): Promise<{ status: string; message?: string; stdout?: string }>;
}

export const GROUP = 'platform';

export const POLICY = `send_content: true
forbid_modes: [bypassPermissions]
rules:
  - effect: ask
    action: tool/exec/shell
    where: { cmd: 'sh deploy.sh *' }
    reviewers: { group: ${GROUP}, count: 2 }
    why: A deployment takes two people from ${GROUP}.
  - effect: deny
    action: tool/file/*
    where: { path: 'prod/**' }
    why: Production settings are changed by hand.
`;

/** Each device has a copy of this project. */
export const PROJECT = {
  'README.md': '# Corner shop\n\nA tiny project for the Reins demo.\n',
  'shop.conf': 'version = 1.4.0\ndelivery = 3 days\n',
  'prod/limits.conf': 'orders_per_minute = 60\n',
  'deploy.sh':
    '# It only pretends: it adds a line to releases.log.\necho "$(head -n 1 shop.conf) to $1" | tee -a releases.log\n',
};

const edit = (path: string, old_text: string, new_text: string, description: string) => ({
  name: 'patch_file',
  arguments: { path, old_text, new_text, description },
});

/** Ordinary work, for the trail to show. The managed policy refuses its last step. */
export async function doChores(agent: DemoAgent): Promise<void> {
  await agent.call({ name: 'read_file', arguments: { path: 'README.md' } });
  await agent.call(edit('shop.conf', '3 days', '2 days', 'The courier is faster now.'));
  await agent.call(edit('prod/limits.conf', '60', '600', 'More orders are expected.'));
}

export const prepareRelease = (agent: DemoAgent) =>
  agent.call(edit('shop.conf', '1.4.0', '1.5.0', 'This release gets a new version.'));

export const deploy = (agent: DemoAgent, attempt: number) =>
  agent.call({
    name: 'run_shell',
    arguments: {
      command: `sh deploy.sh production-${attempt}`,
      description: 'Version 1.5.0 is ready for the shop.',
    },
  });
