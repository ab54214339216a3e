import { rulesOf } from './fixtures.ts';
import { fromSource } from './from-source.ts';
import { figure, median, report } from './harness.ts';

export async function deciding() {
  const { parseUri, decide, parsePolicy, RuleSet } = await fromSource([
    'shared/intent-uri',
    'main/core/policy/decide',
    'main/core/policy/parse-policy',
    'main/core/policy/rule-set',
  ]);
  const uris = Array.from(
    { length: 3000 },
    (_, n) =>
      [
        `ponytail://tool/file/read?path=src%2Fmodule-${n}%2Findex.ts`,
        `ponytail://tool/file/write?content=x&path=src%2Ffeature-${n % 10}%2Fa.ts`,
        `ponytail://tool/exec/shell?cmd=npm%20run%20task-${n % 10}%20--silent`,
      ][n % 3],
  );
  const passOf = (count) => {
    const policy = {
      agent: 'bench',
      mode: 'manual',
      rules: [new RuleSet(parsePolicy(JSON.stringify({ rules: rulesOf(count) }), 'policy.yaml').rules)],
    };
    return () => {
      const began = performance.now();
      let ruled = 0;
      for (const uri of uris) {
        const { action, params } = parseUri(uri);
        const fields = params.cmd
          ? { cmd: [params.cmd] }
          : { path: [params.path, `/home/dev/project/${params.path}`] };
        if (decide([{ action, kind: 'edit', fields }], policy).verdict.by === 'rule') ruled++;
      }
      if (ruled === 0) throw new Error('No rule matched.');
      return (uris.length / (performance.now() - began)) * 1000;
    };
  };
  const passes = [passOf(10), passOf(1000)];
  const rounds = Array.from({ length: 60 }, () => passes.map((pass) => pass())).slice(10);
  const [few, many] = [0, 1].map((side) => median(rounds.map((round) => round[side])));
  report(
    'Parse and decide with 1,000 rules',
    `${figure(many)} a second; ${figure(few / many)}× the time with 10 rules`,
    few / many <= 2 && many > 120_000,
  );
}
