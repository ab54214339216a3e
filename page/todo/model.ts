export const MAX_TITLE = 200;

export const ACCOUNTS = [
  { id: 'user-a', name: 'User A', tasks: ['Water the plants', 'Return the library books'] },
  { id: 'user-b', name: 'User B', tasks: ['Renew the bus pass'] },
];

export interface Task {
  id: string;
  title: string;
  done: boolean;
}

export interface Me {
  user: { id: string; name: string };
  reinsUrl: string;
  approvals: 'page' | 'reins';
  issuesSessions: boolean;
}
