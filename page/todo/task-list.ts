import { api } from './api';
import type { Task } from './model';

/** What the app can do. Its buttons and its agent call the same methods. */
export class TaskList {
  tasks: Task[] = [];
  /** Why the last change failed. */
  problem = '';

  constructor(private readonly onChange: () => void) {}

  async load(): Promise<void> {
    this.tasks = await api<Task[]>('GET', '/tasks');
    this.onChange();
  }

  add = (title: string) => this.change('/tasks', { title });
  toggle = (id: string) => this.change(`/tasks/${id}/toggle`);
  delete = (id: string) => this.change(`/tasks/${id}/delete`);
  clearCompleted = () => this.change('/tasks/clear-completed');

  private async change(path: string, body?: object): Promise<unknown> {
    try {
      const answer = await api('POST', path, body);
      this.problem = '';
      await this.load();
      return answer;
    } catch (error) {
      this.problem = error instanceof Error ? error.message : String(error);
      this.onChange();
      throw error;
    }
  }
}
