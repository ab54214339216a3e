import { useQuery } from '../console/use-query';
import { Notice } from '../ui/notice';
import { SafeText } from '../ui/safe-text';
import { Section } from '../ui/screen';

export function Sandbox() {
  const { data, error } = useQuery('sandbox', {});
  const problem = error ?? data?.problem;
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
      ) : !data ? (
        <p>Testing the sandbox…</p>
      ) : (
        <Notice tone="good">
          <strong>The sandbox works.</strong> It passed its self-test on this machine. In <code>auto</code>{' '}
          mode, sandboxed commands run without asking. Without the sandbox, they would ask.
        </Notice>
      )}
    </Section>
  );
}
