import type { ReactNode, Ref } from 'react';

interface ScreenProps {
  title: string;
  actions?: ReactNode;
  /** They span the screen, below its header. */
  notices?: ReactNode;
  /** `page` is a scrolling column of sections. `split` is a list beside the selected item. */
  layout?: 'page' | 'split';
  children: ReactNode;
}

export function Screen({ title, actions, notices, layout = 'page', children }: ScreenProps) {
  return (
    <>
      <header className="screen-header">
        <h1>{title}</h1>
        {actions}
      </header>
      {notices && <div className="banners">{notices}</div>}
      {layout === 'split' ? (
        <div className="split">{children}</div>
      ) : (
        <Scroller label={title}>
          <div className="page">{children}</div>
        </Scroller>
      )}
    </>
  );
}

/** Fills its parent and scrolls, from the keyboard too. */
export function Scroller({
  label,
  ref,
  children,
}: {
  label: string;
  ref?: Ref<HTMLDivElement>;
  children: ReactNode;
}) {
  return (
    <div ref={ref} className="scroller" role="group" aria-label={label} tabIndex={0}>
      {children}
    </div>
  );
}

interface SectionProps {
  title: string;
  description?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function Section({ title, description, actions, children }: SectionProps) {
  return (
    <section className="section">
      <header>
        <div className="grow">
          <h2>{title}</h2>
          {description && <p className="muted">{description}</p>}
        </div>
        {actions}
      </header>
      {children}
    </section>
  );
}
