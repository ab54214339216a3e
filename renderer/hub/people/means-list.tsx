import type { LogHead } from '../../../shared/team/entries';
import { checkCodeOf } from '../../../shared/team/passkey';
import type { Teammate } from '../../../shared/team/roster';
import { mayCall } from '../../console/store';
import { ConfirmButton } from '../../ui/confirm-button';
import { SafeText } from '../../ui/safe-text';
import { appendToLog } from '../passkeys';

/** A person's passkeys and their account. An admin can remove each. */
export function MeansList({ person, head }: { person: Teammate; head: LogHead }) {
  const { passkeys, account, ...rest } = person;
  const rows = [
    ...passkeys.map((passkey) => ({
      key: passkey.id,
      title: passkey.label,
      detail: `Passkey ${checkCodeOf(passkey)}`,
      without: { ...person, passkeys: passkeys.filter((other) => other !== passkey) },
    })),
    ...(account
      ? [
          {
            key: '',
            title: account.subject,
            detail: `Account at ${account.issuer}`,
            without: { ...rest, passkeys },
          },
        ]
      : []),
  ];
  if (rows.length === 0) return <p className="muted">There is no passkey or account to sign in with.</p>;
  return (
    <ul className="panel">
      {rows.map(({ key, title, detail, without }) => (
        <li key={key} className="panel-row">
          <div className="grow">
            <strong>
              <SafeText text={title} />
            </strong>
            <p className="muted">
              <SafeText text={detail} />
            </p>
          </div>
          {mayCall('appendEntry') && (
            <ConfirmButton
              label="Remove"
              question={`Remove this ${key ? 'passkey' : 'account'}?`}
              onConfirm={() => appendToLog({ kind: 'person', person: without }, head)}
            >
              “<SafeText text={title} />” stops working at once, and every browser that signed in with it is
              signed out.
            </ConfirmButton>
          )}
        </li>
      ))}
    </ul>
  );
}
