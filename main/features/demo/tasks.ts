import type { DemoAgent } from './demo-agent';

/** One turn of the demo. `work` gives what the agent says at its end. */
export interface DemoTask {
  prompt: string;
  work(agent: DemoAgent): Promise<string>;
}

const STEPS = [
  { name: 'list_files', arguments: {} },
  { name: 'read_file', arguments: { path: 'total.sh' } },
  {
    name: 'patch_file',
    arguments: { path: 'total.sh', old_text: 'total + price', new_text: 'total + price * quantity' },
  },
  { name: 'run_shell', arguments: { command: 'sh check.sh' } },
];

const stopped = (step: string, { status, message }: { status: string; message?: string }) =>
  `I stopped at ${step}. Reins told me: ${message ?? status}`;

export const FIX_PROJECT: DemoTask = {
  prompt: 'The cart’s total ignores quantities. Fix it, and run the check.',
  async work(agent) {
    let printed = '';
    for (const step of STEPS) {
      const result = await agent.call(step);
      if (result.status !== 'ok') return stopped(step.name, result);
      printed = result.stdout?.trim() ?? '';
    }
    return `The total now multiplies each price by its quantity. The check says: ${printed}`;
  },
};

export const WORK_ON_TODO: DemoTask = {
  prompt: 'In the Todo page, add a task, mark it as done, and delete it.',
  async work(agent) {
    const added = await agent.invoke('add_task', { title: 'Try Reins with a web page' });
    if (added.status !== 'ok') return stopped('add_task', added);
    const record = added.response?.result?.result?.data?.id;
    for (const capability of ['toggle', 'delete']) {
      const result = await agent.invoke(capability, { record });
      if (result.status !== 'ok') return stopped(capability, result);
    }
    return 'I added a task, marked it as done and deleted it.';
  },
};
