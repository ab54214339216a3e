import { type ReactNode, useState } from 'react';
import type { Output } from '../../shared/console/contract';
import type { PolicyView, RuleView } from '../../shared/console/rules';
import type { RuleUse } from '../../shared/console/workbench';
import { count } from '../../shared/count';
import { Badge } from '../ui/badge';
import { Button } from '../ui/button';
import { SafeText } from '../ui/safe-text';
import { RuleRow } from './rule-row';
import { citationOf } from '../../shared/rule-body';

const FILTER_FROM = 10;
const PAGE = 100;

interface RuleListProps {
  policy: Pick<PolicyView, 'rules' | 'workspace'>;
  insights?: Output<'ruleInsights'>;
  actions?: (rule: RuleView) => ReactNode;
}

export function RuleList({ policy: { rules, workspace }, insights, actions }: RuleListProps) {
  const [filter, setFilter] = useState('');
  const [shown, setShown] = useState(PAGE);
  if (rules.length === 0) return null;

  const uses = new Map(
    insights?.uses.filter(({ policy }) => policy === workspace).map((use) => [keyOf(use), use]),
  );
  const hasPast = insights && insights.window.traces > insights.window.unjudged;
  const found = rules.filter((rule) =>
    wordsOf(rule, uses.get(keyOf(rule))).includes(filter.trim().toLowerCase()),
  );
  return (
    <>
      {(rules.length >= FILTER_FROM || filter) && (
        <input
          type="search"
          aria-label="Filter rules"
          placeholder="Filter by text, “unused”, “shadowed” or “cannot match”"
          value={filter}
          onChange={({ target }) => setFilter(target.value)}
        />
      )}
      <ul className="panel">
        {found.slice(0, shown).map((rule, index) => {
          const use = uses.get(keyOf(rule));
          return (
            <RuleRow
              key={index}
              rule={rule}
              aside={
                <>
                  {use && hasPast && <Badge>{use.hits > 0 ? count(use.hits, 'hit') : 'unused'}</Badge>}
                  <span className="muted">line {rule.line}</span>
                  {actions?.(rule)}
                </>
              }
            >
              {use?.shadow && <Shadow shadow={use.shadow} hits={use.hits} />}
            </RuleRow>
          );
        })}
        {found.length === 0 && <li className="panel-row muted">No rule matches the filter.</li>}
      </ul>
      {found.length > shown && (
        <Button onClick={() => setShown(shown + PAGE)}>Show more of {count(found.length, 'rule')}</Button>
      )}
    </>
  );
}

function Shadow({ shadow, hits }: { shadow: NonNullable<RuleUse['shadow']>; hits: number }) {
  const other = `the ${shadow.by.effect} rule at ${citationOf(shadow.by)}`;
  const text =
    shadow.kind === 'seen'
      ? `Shadowed in ${shadow.times} of ${count(hits, 'hit')}, most recently by ${other}.`
      : { duplicate: `Duplicate of ${other}.`, always: `Shadowed: ${other} always wins over it.` }[
          shadow.kind
        ];
  return (
    <p className="rule-shadow">
      <SafeText text={text} />
    </p>
  );
}

const keyOf = ({ id, line }: { id: string; line: number }) => `${line} ${id}`;

function wordsOf({ effect, action, where, agent, workspace, why, flaw }: RuleView, use?: RuleUse): string {
  const state = [use?.hits === 0 ? 'unused' : '', use?.shadow ? 'shadowed' : '', flaw ? 'cannot match' : ''];
  return [effect, action, ...Object.values(where), agent, workspace, why, ...state].join(' ').toLowerCase();
}
