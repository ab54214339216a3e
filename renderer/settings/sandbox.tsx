import { Notice } from '../ui/notice';
import { SafeText } from '../ui/safe-text';
import { Section } from '../ui/screen';

export function Sandbox({ problem }: { problem?: string }) {
  return (
    <Section
      title="OS sandbox"
      description="A sandboxed command writes only to its workspace and a temporary folder, and cannot read secret files."
    >
      {problem ? (
        <Notice tone="warn">
          <p>
            <strong>The sandbox does not work here.</strong> Commands run with your account’s full access, so{' '}
            <code>auto</code> mode asks before any that is not read-only or allowed by a rule.
          </p>
          <SafeText text={problem} multiline />
        </Notice>
      ) : (
        <Notice tone="good">
          <strong>The sandbox works.</strong> In <code>auto</code> mode, sandboxed commands run without
          asking. Without the sandbox, they would ask.
        </Notice>
      )}
    </Section>
  );
}
