import { count } from '../../shared/count';
import { FoldedText } from './folded';
import { SafeText } from './safe-text';

/** The action at a glance. Its encoded parameters, which the preview shows better, are one click away. */
export function IntentUri({ uri }: { uri: string }) {
  const [action = uri] = uri.split('?', 1);
  return (
    <details className="intent-uri">
      <summary>
        <code>
          <SafeText text={action} />
        </code>{' '}
        <span className="muted">· {count(uri.length, 'character')} in full</span>
      </summary>
      <code className="muted">
        <FoldedText text={uri} />
      </code>
    </details>
  );
}
