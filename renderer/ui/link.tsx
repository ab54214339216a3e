import type { ComponentProps } from 'react';
import { type Address, toFragment } from '../../shared/console/address';
import { goTo } from '../console/navigation';

/** A link within the interface. It always opens here, since a new tab would not be signed in. */
export function Link({ to, className = 'link', ...rest }: { to: Address } & ComponentProps<'a'>) {
  return (
    <a
      {...rest}
      className={className}
      href={toFragment(to)}
      onClick={(event) => {
        event.preventDefault();
        goTo(to);
      }}
    />
  );
}
