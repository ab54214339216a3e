import { expect, test } from 'vitest';
import { tempFolder } from '../../../../test/support/folders.ts';
import { decide } from '../decide.ts';
import { parseManaged } from '../parse-managed.ts';
import { parsePolicy } from '../parse-policy.ts';
import { RuleSet } from '../rule-set.ts';
import { analyze } from './analyze.ts';
import { surroundingsOf } from './test-support.ts';

const surroundings = { ...surroundingsOf(tempFolder()), trackedFiles: async () => [] };
const policyOf = (effect, cmd, more) =>
  JSON.stringify({ rules: [{ effect, action: 'tool/exec/shell', where: { cmd }, ...more }] });
const own = (...rule) => parsePolicy(policyOf(...rule), 'policy.yaml').rules;
const managed = (...rule) => parseManaged(policyOf(...rule), 1).terms.rules;

async function verdictOn(line, rules) {
  const parts = (await analyze(line, surroundings)).commands.map(({ names, aliases, opaque }) => ({
    ...{ action: 'tool/exec/shell', kind: 'confined', opaque },
    ...{ fields: { cmd: names }, aliases: { cmd: aliases } },
  }));
  const sets = [rules, own('allow', '*')].map((each) => new RuleSet(each));
  return decide(parts, { agent: 'a', mode: 'bypassPermissions', rules: sets }).verdict;
}

test.each([
  ['terraform apply *', 'T=terraform; $T apply', true],
  ['terraform apply *', '"$TF" apply -auto-approve', true],
  ['terraform apply *', 'terraform "$VERB"', true],
  ['terraform apply *', 'terraform ap${REST}', true],
  ['terraform apply *', 'for step in plan apply; do sudo /opt/bin/terraform $step; done', true],
  ['terraform apply *', "bash -c 'terraform $1' - apply", true],
  ['terraform apply *', 'cat verb | xargs terraform', true],
  ['terraform apply *', 'C="terraform apply"; $C', true],
  ['terraform apply *', 'echo terraform apply | sh', true],
  ['terraform apply *', 'eval "$(echo TERRAFORM apply)"', true],
  ['terraform apply *', `${'true;'.repeat(300)} terraform apply`, true],
  ['terraform state rm *', 'terraform $ARGS', true],
  ['terraform *apply*', 'terraform -chdir=prod apply', true],
  ['terraform *apply*', 'terraform -chdir=prod "$VERB"', true],
  ['git push * main', 'git -C api push origin "$(git branch --show-current)"', true],
  ['rm -rf *', 'F=-rf; rm $F build', true],
  ['terraform apply *', 'aws-vault exec prod -- terraform apply -auto-approve', true],
  ['terraform apply *', 'docker compose run tools terraform "$VERB"', true],
  ['terraform *', 'doppler run -- terraform plan', true],
  ['terraform *', 'brew install terraform', false],
  ['terraform apply *', 'aws-vault exec prod -- terraform plan', false],
  ['terraform apply *', 'git commit -m "terraform apply"', false],
  ['rm -rf *', 'git rm -rf build', false],
  ['terraform apply *', 'terraform plan -var "x=$X"', false],
  ['terraform apply *', "terraform '$VERB'", false],
  ['terraform apply *', 'terraform plan$SUFFIX', false],
  ['terraform apply *', '"$PYTHON" test.py', false],
  ['terraform apply *', 'eval "$(pyenv init -)" && terraform plan', false],
  ['terraform apply *', 'echo "terraform apply is next, $USER"', false],
  ['git push *', 'git commit -m "$(echo push it)"', false],
  ['kubectl * delete *', 'kubectl get pods -n "$SPACE"', false],
  ['rm -rf *', 'rm "$file"', false],
])('reviewers on %s are needed for %s: %s', async (pattern, line, isNeeded) => {
  const { reviewers } = await verdictOn(line, own('ask', pattern, { reviewers: { count: 2 } }));
  expect(reviewers).toEqual(isNeeded ? [{ count: 2 }] : undefined);
});

test('what may meet a managed deny asks and cites it, within that rule’s scope', async () => {
  const line = 'VERB=destroy; terraform $VERB';
  expect(await verdictOn(line, managed('deny', 'terraform destroy *'))).toMatchObject({
    effect: 'ask',
    reason: expect.stringMatching(/only known when it runs.*managed policy v1/),
  });
  const forOthers = managed('deny', 'terraform destroy *', { agent: 'b' });
  expect((await verdictOn(line, forOthers)).effect).toBe('allow');
});
