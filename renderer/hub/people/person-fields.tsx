import { type Newcomer, newcomerSchema } from '../../../shared/console/hub/people';
import { validate } from '../../../shared/intent';
import { TEAM_ROLES, type TeamRole } from '../../../shared/team/roster';
import { Field, SelectField } from '../../ui/field';

export const ROLES: Record<TeamRole, { label: string; description: string }> = {
  admin: {
    label: 'Admin',
    description: 'An admin runs the team, reads everything, and decides as a reviewer does.',
  },
  reviewer: {
    label: 'Reviewer',
    description: 'A reviewer decides the requests for which a rule asks for one.',
  },
  auditor: { label: 'Auditor', description: 'An auditor reads and exports everything, and never decides.' },
  member: { label: 'Member', description: 'A member sees and decides for their own devices only.' },
};

/** The browser makes it, so that nothing from the database can make a newcomer replace somebody. */
export const newPersonId = () => crypto.randomUUID().replaceAll('-', '');

/** A person's name, role and groups as they stand in the form. */
export type PersonDraft = Omit<Newcomer, 'groups'> & { groups: string };

export const draftOf = ({ name, role, groups }: Newcomer): PersonDraft => ({
  name,
  role,
  groups: groups.join(', '),
});

const hasGroups = (role: TeamRole) => role === 'admin' || role === 'reviewer';

/** It throws what is wrong with the draft. */
export function personIn({ name, role, groups }: PersonDraft): Newcomer {
  const named = hasGroups(role) ? groups.toLowerCase().split(/[\s,，、]+/) : [];
  return validate(newcomerSchema, { name, role, groups: [...new Set(named.filter(Boolean))] });
}

export function PersonFields({
  draft,
  onEdit,
}: {
  draft: PersonDraft;
  onEdit: (edit: Partial<PersonDraft>) => void;
}) {
  return (
    <>
      <Field
        label="Name"
        required
        maxLength={100}
        value={draft.name}
        onChange={({ target }) => onEdit({ name: target.value })}
      />
      <SelectField
        label="Role"
        value={draft.role}
        options={TEAM_ROLES.map((value) => ({ value, label: ROLES[value].label }))}
        onChange={(role) => onEdit({ role })}
      />
      <p className="muted">{ROLES[draft.role].description}</p>
      {hasGroups(draft.role) && (
        <Field
          label="Groups"
          hint="A rule can ask for reviewers of one group. Separate them with commas, as in platform, security."
          autoCapitalize="none"
          value={draft.groups}
          onChange={({ target }) => onEdit({ groups: target.value })}
        />
      )}
    </>
  );
}
