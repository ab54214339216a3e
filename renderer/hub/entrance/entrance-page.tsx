import '../people/people.css';
import type { ReactNode } from 'react';
import logo from '../../shell/logo.svg?no-inline';
import { Button } from '../../ui/button';
import { Failure } from '../../ui/notice';
import { SafeText } from '../../ui/safe-text';
import { startOver } from './steps';

export function EntrancePage({ title, children }: { title: string; children?: ReactNode }) {
  return (
    <main className="entrance">
      <div className="stack">
        <img src={logo} alt="Reins" width={32} height={32} />
        <h1>
          <SafeText text={title} />
        </h1>
        {children}
      </div>
    </main>
  );
}

/** Stands in for a link's page until the hub has answered, and for good if it refuses. */
export function Opening({ of }: { of: { error?: string } }) {
  return (
    of.error && (
      <EntrancePage title="That did not work">
        <Failure of={of} />
        <Button onClick={() => startOver('')}>Go to the hub</Button>
      </EntrancePage>
    )
  );
}
