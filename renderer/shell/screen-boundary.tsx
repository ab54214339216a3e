import { CircleAlert } from 'lucide-react';
import { Component, type ReactNode } from 'react';
import { messageOf } from '../../shared/errors';
import { Button } from '../ui/button';
import { EmptyState } from '../ui/empty-state';
import { SafeText } from '../ui/safe-text';

/** A screen that fails to draw must not take Pause and the way to Approvals with it. */
export class ScreenBoundary extends Component<{ children: ReactNode }, { failure?: string }> {
  override state: { failure?: string } = {};

  static getDerivedStateFromError(error: unknown) {
    return { failure: messageOf(error) };
  }

  override render() {
    const { failure } = this.state;
    if (failure === undefined) return this.props.children;
    const retry = <Button onClick={() => this.setState({ failure: undefined })}>Try again</Button>;
    return (
      <EmptyState icon={CircleAlert} title="This screen could not be shown" actions={retry}>
        Reins itself is still running. <SafeText text={failure} />
      </EmptyState>
    );
  }
}
