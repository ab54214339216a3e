import { type ReactNode, useEffect, useRef } from 'react';
import { useKeys } from './use-keys';

interface PickListProps<Item> {
  label: string;
  items: Item[];
  selectedId?: string;
  onSelect: (id: string) => void;
  children: (item: Item) => ReactNode;
}

/** The list of a split screen. It is one tab stop; j and k, or the arrows inside it, move the selection. */
export function PickList<Item extends { id: string }>({
  label,
  items,
  selectedId,
  onSelect,
  children,
}: PickListProps<Item>) {
  const selectedRow = useRef<HTMLLIElement>(null);
  const index = items.findIndex(({ id }) => id === selectedId);

  function move(by: number) {
    const next = items[Math.max(index + by, 0)];
    if (next) onSelect(next.id);
  }

  useKeys({ j: () => move(1), k: () => move(-1) });
  useEffect(() => {
    selectedRow.current?.scrollIntoView({ block: 'nearest' });
  }, [selectedId]);

  return (
    <ul
      className="pick-list"
      role="listbox"
      aria-label={label}
      aria-activedescendant={index < 0 ? undefined : `item-${selectedId}`}
      tabIndex={0}
      onKeyDown={(event) => {
        if (event.key !== 'ArrowDown' && event.key !== 'ArrowUp') return;
        event.preventDefault();
        move(event.key === 'ArrowDown' ? 1 : -1);
      }}
    >
      {items.map((item) => (
        <li
          key={item.id}
          id={`item-${item.id}`}
          ref={item.id === selectedId ? selectedRow : undefined}
          role="option"
          aria-selected={item.id === selectedId}
          onClick={() => onSelect(item.id)}
        >
          {children(item)}
        </li>
      ))}
    </ul>
  );
}
