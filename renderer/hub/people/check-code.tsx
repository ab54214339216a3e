import { checkCodeOf, type Passkey } from '../../../shared/team/passkey';

export function CheckCode({ passkey }: { passkey: Passkey }) {
  return (
    <p className="check-code" role="group" aria-label="Check code">
      {checkCodeOf(passkey)}
    </p>
  );
}
