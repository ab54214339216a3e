import { X } from 'lucide-react';
import type { Block } from '../../shared/preview';
import { decidedAt, type Step, type Trace, type Verdict } from '../../shared/trace';
import { describeSource, type ListedTrace, sessionKeyOf } from '../../shared/trace-key';
import { useQuery } from '../console/use-query';
import { Blocks } from '../ui/blocks';
import { Button } from '../ui/button';
import { Fact, Facts } from '../ui/facts';
import { FoldedText } from '../ui/folded';
import { formatDuration } from '../ui/format';
import { IntentUri } from '../ui/intent-uri';
import { Link } from '../ui/link';
import { Failure, Notice } from '../ui/notice';
import { SafeText } from '../ui/safe-text';
import { Scroller, Section } from '../ui/screen';
import { ExactTime } from '../ui/time';
import { VerdictBadge } from '../ui/verdict-badge';
import { Ballots } from './ballots';
import { Doubts } from './doubts';
import { EraseButton, ErasedNotice } from './erasure';
import { ObservedEffects } from './observed-effects';
import { Relatives } from './relatives';
import { StatusBadge } from './status-badge';
import { narrow, openTrace, useBundleId } from './trail-view';

const GIVERS: Record<Verdict['by'], string> = {
  guard: 'A built-in guard',
  mode: 'The session’s mode',
  rule: 'A rule',
  grant: 'A grant',
  person: 'A person',
};
const RUNNERS: Record<Trace['runner'], string> = {
  reins: 'Reins',
  client: 'The agent’s own client, not Reins. Reins only gave the verdict.',
};

export function TraceDetail({ id }: { id: string }) {
  const bundle = useBundleId();
  const detail = useQuery('trace', { bundle, id }, { live: !bundle });
  const { trace, content, parent, children = [], unproven } = detail.data ?? {};
  return (
    <article className="split-detail" aria-label="Trace">
      <Scroller label="Details of the trace">
        <div className="detail-body">
          <Failure of={detail} />
          {detail.data === null && <Notice tone="neutral">This trace is no longer stored.</Notice>}
          {trace && (
            <>
              <Outcome trace={trace} />
              <ErasedNotice trace={trace} />
              <Doubts trace={trace} unproven={unproven} />
              <Authority trace={trace} />
              <Ballots trace={trace} />
              {trace.effects && (
                <ObservedEffects trace={trace} effects={trace.effects} diffs={content?.changes} />
              )}
              <Content title="Preview" blocks={content?.preview} />
              <Content title="Output" blocks={content?.output} />
              <Relatives title="Parent trace" traces={parent ? [parent] : []} />
              <Relatives title="Child traces" traces={children} />
              {!trace.erased && <Steps steps={trace.steps} />}
              <Identity trace={trace} />
              <EraseButton trace={trace} />
            </>
          )}
        </div>
      </Scroller>
    </article>
  );
}

function Outcome({ trace }: { trace: Trace }) {
  return (
    <header className="stack">
      <div className="line">
        <h2 className="detail-title grow">
          <strong>
            <SafeText text={trace.agent} />
          </strong>{' '}
          asked to <SafeText text={trace.summary} />
        </h2>
        <StatusBadge status={trace.status} />
        <Button variant="quiet" icon={X} aria-label="Close the trace" onClick={() => openTrace()} />
      </div>
      {trace.message && (
        <Notice tone={trace.status === 'error' ? 'bad' : 'neutral'}>
          {trace.code && <code>{trace.code}</code>}
          <FoldedText text={trace.message} />
        </Notice>
      )}
    </header>
  );
}

function Authority({ trace }: { trace: ListedTrace }) {
  const { verdict, decision, source } = trace;
  const decided = decidedAt(trace);
  return (
    <Facts>
      {source && (
        <Fact label="Device">
          <Link to={{ screen: 'devices', item: source.device }}>
            <SafeText text={describeSource(source)} />
          </Link>
        </Fact>
      )}
      {verdict && (
        <Fact label="Verdict">
          <VerdictBadge effect={verdict.effect} /> <SafeText text={verdict.reason} />
        </Fact>
      )}
      {verdict && (
        <Fact label="Given by">
          {GIVERS[verdict.by]}{' '}
          {verdict.rule && (
            <code>
              <SafeText text={verdict.rule} />
            </code>
          )}{' '}
          <span className="muted">
            (mode: {trace.mode}
            {verdict.policy && `, managed policy v${verdict.policy}`})
          </span>
        </Fact>
      )}
      {decision && decided && (
        <Fact label="Decision">
          {decision.outcome === 'approved' ? 'Approved' : 'Denied'} by <SafeText text={decision.reviewer} />{' '}
          on <ExactTime at={decided} />{' '}
          <span className="muted">
            (
            <SafeText
              text={
                decision.os_account ? `${decision.channel}, account ${decision.os_account}` : decision.channel
              }
            />
            )
          </span>
        </Fact>
      )}
      {decision?.comment && (
        <Fact label="Comment">
          <SafeText text={decision.comment} multiline />
        </Fact>
      )}
      {trace.description && (
        <Fact label="Agent’s words">
          “<SafeText text={trace.description} />”
        </Fact>
      )}
      {(trace.model ?? trace.subagent) && (
        <Fact label="Asked by">
          <SafeText
            text={[trace.model, trace.subagent && `the subagent ${trace.subagent}`]
              .filter(Boolean)
              .join(', as ')}
          />
        </Fact>
      )}
      <Fact label="Time">
        <ExactTime at={trace.started_at} />
        <span className="muted">
          {' '}
          · took {formatDuration(trace.duration_ms)}
          {trace.waited_ms > 0 && ` · waited ${formatDuration(trace.waited_ms)}`}
        </span>
      </Fact>
      <Fact label="Runner">{RUNNERS[trace.runner]}</Fact>
      {trace.action === 'tool/exec/shell' && trace.exit_code !== null && (
        <Fact label="Exit code">{trace.exit_code}</Fact>
      )}
    </Facts>
  );
}

function Content({ title, blocks = [] }: { title: string; blocks?: Block[] }) {
  return (
    blocks.length > 0 && (
      <Section title={title}>
        <Blocks blocks={blocks} />
      </Section>
    )
  );
}

function Steps({ steps }: { steps: Step[] }) {
  return (
    <Section title="Steps">
      <ol className="steps">
        {steps.map(({ name, detail, at_ms }, index) => (
          <li key={index}>
            <span className="grow">
              {name}{' '}
              {detail && (
                <span className="muted">
                  <SafeText text={detail} />
                </span>
              )}
            </span>
            <span className="muted">+{formatDuration(at_ms)}</span>
          </li>
        ))}
      </ol>
    </Section>
  );
}

function SessionName({ trace }: { trace: ListedTrace }) {
  const name = <SafeText text={trace.session} />;
  const item = sessionKeyOf(trace);
  return useBundleId() || !item ? name : <Link to={{ screen: 'sessions', item }}>{name}</Link>;
}

function Identity({ trace }: { trace: ListedTrace }) {
  return (
    <Section title="Record">
      <Facts>
        {trace.source?.repository && (
          <Fact label="Repository">
            <SafeText text={trace.source.repository} />
          </Fact>
        )}
        <Fact label="Scope">
          <SafeText text={trace.scope} />
        </Fact>
        <Fact label="Session">
          <span className="cluster">
            <SessionName trace={trace} />
            {trace.session_id && (
              <Button onClick={() => narrow({ session: sessionKeyOf(trace) })}>Only this session</Button>
            )}
          </span>
        </Fact>
        <Fact label="Intent">
          <IntentUri uri={trace.intent} />
        </Fact>
        <Fact label="Trace id">
          <code>
            <SafeText text={trace.trace_id} />
          </code>
        </Fact>
      </Facts>
    </Section>
  );
}
