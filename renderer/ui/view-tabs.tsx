interface ViewTabsProps<View extends string> {
  views: readonly View[];
  current: View;
  onChange: (view: View) => void;
  /** Shown after a view's name, unless it is zero. */
  counts?: Partial<Record<View, number>>;
}

export function ViewTabs<View extends string>({ views, current, onChange, counts }: ViewTabsProps<View>) {
  return (
    <div className="view-tabs" role="group" aria-label="Views">
      {views.map((view) => (
        <button key={view} type="button" aria-pressed={view === current} onClick={() => onChange(view)}>
          {counts?.[view] ? `${view} (${counts[view]})` : view}
        </button>
      ))}
    </div>
  );
}
