import { useId, useState } from 'react';
import { isRepository } from '../../shared/changed-paths';
import type { RollbackFile, Work } from '../../shared/console/history';
import { useQuery } from '../console/use-query';
import { Blocks } from '../ui/blocks';
import { Failure, Notice } from '../ui/notice';
import { SafeText } from '../ui/safe-text';

export type Choice = 'keep' | 'restore';

const OUTCOMES = { created: 'comes back', modified: 'is put back', deleted: 'is removed' };
const ANSWERS: [Choice, string][] = [
  ['keep', 'Keep it as it is'],
  ['restore', 'Restore it'],
];

interface RowProps {
  work: Work;
  file: RollbackFile;
  open: boolean;
  choice?: Choice;
  onChoose: (choice: Choice) => void;
}

export function RollbackRow({ work, file, open, choice, onChoose }: RowProps) {
  const { path, change, merged, question, obstacle, blocks } = file;
  const [shown, setShown] = useState(open);
  const group = useId();
  const name = (
    <code>
      <SafeText text={path} />
    </code>
  );
  if (obstacle) {
    return (
      <li>
        {name}
        <Notice tone="warn">
          <strong>Cannot be restored.</strong> <SafeText text={obstacle} />
        </Notice>
      </li>
    );
  }
  return (
    <li>
      {question ? (
        <>
          {name}
          <Notice tone="accent">
            <SafeText text={question} />
            <div className="cluster" role="radiogroup" aria-label={`What to do with ${path}`}>
              {ANSWERS.map(([answer, label]) => (
                <label key={answer} className="line">
                  <input
                    type="radio"
                    name={group}
                    checked={choice === answer}
                    onChange={() => onChoose(answer)}
                  />
                  {label}
                </label>
              ))}
            </div>
          </Notice>
        </>
      ) : (
        <label className="line">
          <input
            type="checkbox"
            checked={choice === 'restore'}
            onChange={({ target }) => onChoose(target.checked ? 'restore' : 'keep')}
          />
          <span className="cluster">
            {name}
            <span className="muted">
              {OUTCOMES[change]}
              {isRepository(file) && ', with its branches, HEAD, stash and index'}
              {merged && ', and later changes to it stay'}
            </span>
          </span>
        </label>
      )}
      <details open={shown} onToggle={({ currentTarget }) => setShown(currentTarget.open)}>
        <summary className="muted">What restoring does</summary>
        {shown && (blocks ? <Blocks blocks={blocks} /> : <LateBlocks work={work} path={path} />)}
      </details>
    </li>
  );
}

function LateBlocks({ work, path }: { work: Work; path: string }) {
  const preview = useQuery('rollbackPreview', { ...work, paths: [path] }, { live: false });
  return preview.error ? (
    <Failure of={preview} />
  ) : (
    <Blocks blocks={preview.data?.files.find((file) => file.path === path)?.blocks ?? []} />
  );
}
