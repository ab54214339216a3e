import { Fragment, useEffect, useRef, useState } from 'react';
import type { Output } from '../../shared/console/contract';
import { watch } from '../console/store';
import { Button } from '../ui/button';
import { SafeText } from '../ui/safe-text';

/** A pause in typing, after which the draft is checked. */
const PAUSE_MS = 400;

interface PolicyTextProps {
  text: string;
  isChanged: boolean;
  onChange: (text: string) => void;
}

/** The text of a policy, with its lines numbered and its problems marked as it is typed. */
export function PolicyText({ text, isChanged, onChange }: PolicyTextProps) {
  const problems = useProblems(text);
  const area = useRef<HTMLTextAreaElement>(null);
  const gutter = useRef<HTMLPreElement>(null);
  const lines = text.split('\n');
  const [first] = problems;

  function select(line: number) {
    if (!area.current) return;
    const start = lines.slice(0, line - 1).reduce((sum, { length }) => sum + length + 1, 0);
    area.current.focus();
    area.current.setSelectionRange(start, start + (lines[line - 1]?.length ?? 0));
    area.current.scrollTop =
      (line / lines.length) * area.current.scrollHeight - area.current.clientHeight / 2;
  }

  return (
    <>
      <div className="rule-text">
        <pre ref={gutter} className="code" aria-hidden>
          <LineNumbers count={lines.length} marked={problems.map(({ line }) => line)} />
        </pre>
        <textarea
          ref={area}
          className="code"
          aria-label="Policy text"
          rows={16}
          wrap="off"
          spellCheck={false}
          value={text}
          onChange={({ target }) => onChange(target.value)}
          // Escape is a habit from other editors, and would close the dialog with the draft in it.
          onKeyDown={(event) => event.key === 'Escape' && isChanged && event.preventDefault()}
          onScroll={({ currentTarget }) => gutter.current?.scrollTo(0, currentTarget.scrollTop)}
        />
      </div>
      <div className="line rule-problem" role="status">
        {first && (
          <>
            <Button onClick={() => select(first.line)}>Line {first.line}</Button>
            <span className="grow">
              <SafeText text={first.message} />
              {problems.length > 1 && ` The other marked lines have a problem too.`}
            </span>
          </>
        )}
      </div>
    </>
  );
}

/** The numbers between two marks are one piece of text, since a file may have tens of thousands of lines. */
function LineNumbers({ count, marked }: { count: number; marked: number[] }) {
  const marks = [...new Set(marked)].filter((line) => line <= count);
  const between = (after: number, before: number) =>
    Array.from({ length: before - after - 1 }, (_, at) => `${after + at + 1}\n`).join('');
  return [...marks, count + 1].map((line, at) => (
    <Fragment key={line}>
      {between(marks[at - 1] ?? 0, line)}
      {line <= count && <mark>{`${line}\n`}</mark>}
    </Fragment>
  ));
}

/** The last answer stays until the next, so that it does not flicker with each key. */
function useProblems(text: string) {
  const [problems, setProblems] = useState<Output<'policyProblems'>>([]);
  useEffect(() => {
    let stop: (() => void) | undefined;
    const timer = setTimeout(() => {
      stop = watch('policyProblems', { text }, false, (reply) => setProblems(reply.ok ? reply.value : []));
    }, PAUSE_MS);
    return () => {
      clearTimeout(timer);
      stop?.();
    };
  }, [text]);
  return problems;
}
