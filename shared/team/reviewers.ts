import type { Teammate } from './roster';

/** A rule's `reviewers`: so many people other than the device's owner, from one group or from all who review. */
export interface Requirement {
  group?: string;
  count: number;
}

/** Who has a say on one request. With nothing `needed`, only the owner has. */
export interface Jury {
  owner: string;
  needed: readonly Requirement[];
}

type Juror = Pick<Teammate, 'id' | 'role' | 'groups'>;

const meets = ({ id, role, groups }: Juror, owner: string, { group }: Requirement) =>
  id !== owner &&
  (role === 'reviewer' || role === 'admin') &&
  (group === undefined || groups.includes(group));

export function mayApprove(person: Juror, { owner, needed }: Jury): boolean {
  if (needed.length === 0) return person.id === owner && person.role !== 'auditor';
  return needed.some((requirement) => meets(person, owner, requirement));
}

/** The owner can always withdraw what their own agent asks. */
export const mayDeny = (person: Juror, jury: Jury) =>
  mayApprove(person, jury) || mayApprove(person, { ...jury, needed: [] });

/** Whether these people's approvals let the request run. Each person counts once. */
export function isCarried(approvers: readonly Juror[], jury: Jury): boolean {
  const { owner, needed } = jury;
  if (needed.length === 0) return approvers.some((person) => mayApprove(person, jury));
  return needed.every((requirement) => {
    const counted = new Set(approvers.filter((each) => meets(each, owner, requirement)).map(({ id }) => id));
    return counted.size >= requirement.count;
  });
}
