import { ShieldQuestionMark } from 'lucide-react';
import { Badge } from '../ui/badge';
import { SafeText } from '../ui/safe-text';

export function PageUser({ user }: { user?: string }) {
  if (user !== undefined) return <SafeText text={user} />;
  return (
    <Badge tone="warn" icon={ShieldQuestionMark}>
      Identity unverified
    </Badge>
  );
}
