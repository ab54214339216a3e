import './changes.css';
import { useId, useState } from 'react';
import { countFiles, isRepository } from '../../shared/changed-paths';
import type { FileDiff, Work } from '../../shared/console/history';
import { count } from '../../shared/count';
import { Button } from '../ui/button';
import { LineTotals } from '../ui/diff';
import { SafeText } from '../ui/safe-text';
import { FileSection } from './file-section';

const FILES_AT_ONCE = 200;
const LETTERS: Record<FileDiff['change'], string> = { created: 'A', modified: 'M', deleted: 'D' };

interface FileChangesProps {
  files: FileDiff[];
  /** The work whose files these are. A file that comes without `blocks` has its diff fetched from there. */
  work?: Work;
  /** With this, each file has a checkbox. */
  choice?: { chosen: ReadonlySet<string>; onChange: (chosen: Set<string>) => void };
}

/** Changed files as in a pull request: an index beside their diffs, of which only those near the view are loaded. */
export function FileChanges({ files, work, choice }: FileChangesProps) {
  const id = useId();
  const [filter, setFilter] = useState('');
  const [most, setMost] = useState(FILES_AT_ONCE);
  const matching = files.filter(({ path }) => path.toLowerCase().includes(filter.trim().toLowerCase()));
  const shown = matching.toSorted((a, b) => Number(isRepository(a)) - Number(isRepository(b))).slice(0, most);
  const anchorOf = (path: string) => `${id}${encodeURIComponent(path.toWellFormed())}`;

  function jumpTo(path: string) {
    const section = document.getElementById(anchorOf(path));
    section?.scrollIntoView();
    section?.querySelector('button')?.focus({ preventScroll: true });
  }
  function choose(path: string, chosen: boolean) {
    const others = [...(choice?.chosen ?? [])].filter((other) => other !== path);
    choice?.onChange(new Set(chosen ? [...others, path] : others));
  }

  return (
    <div className="file-changes">
      {(files.length > 1 || filter) && (
        <div className="file-index">
          <input
            type="search"
            aria-label="Filter files"
            placeholder="Filter files"
            value={filter}
            onChange={({ target }) => setFilter(target.value)}
          />
          <ul aria-label="Changed files">
            {shown.map((file) => (
              <IndexEntry key={file.path} file={file} onClick={() => jumpTo(file.path)} />
            ))}
          </ul>
        </div>
      )}
      <div className="file-sections">
        {shown.map((file) => (
          <FileSection
            key={file.path}
            id={anchorOf(file.path)}
            file={file}
            work={work}
            chosen={choice?.chosen.has(file.path)}
            onChoose={(chosen) => choose(file.path, chosen)}
          />
        ))}
        {matching.length === 0 && <p className="muted">No changed file has that in its path.</p>}
        {matching.length > most && (
          <Button onClick={() => setMost(most + FILES_AT_ONCE)}>
            Show more of the other {count(matching.length - most, 'file')}
          </Button>
        )}
      </div>
    </div>
  );
}

function IndexEntry({ file, onClick }: { file: FileDiff; onClick: () => void }) {
  const [, folder = '', name = file.path] = /^(.*)\/(.+)$/s.exec(file.path) ?? [];
  return (
    <li>
      <button type="button" className="line" title={file.path} onClick={onClick}>
        <span className={`change-letter ${file.change}`} title={file.change}>
          {LETTERS[file.change]}
        </span>
        <span className="grow truncate">
          <SafeText text={name} />{' '}
          <span className="muted">
            <SafeText text={folder} />
          </span>
        </span>
      </button>
    </li>
  );
}

/** "3 files +10 −2" */
export function ChangeTotals({ files }: { files: FileDiff[] }) {
  const sum = (side: 'added' | 'removed') => files.reduce((total, file) => total + file[side], 0);
  return (
    <span className="change-totals">
      {count(countFiles(files), 'file')} <LineTotals added={sum('added')} removed={sum('removed')} />
    </span>
  );
}
