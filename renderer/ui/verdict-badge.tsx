import type { Verdict } from '../../shared/trace';
import { Badge, type Tone } from './badge';

const TONES: Record<Verdict['effect'], Tone> = { allow: 'good', ask: 'warn', deny: 'bad' };

export function VerdictBadge({ effect }: Pick<Verdict, 'effect'>) {
  return <Badge tone={TONES[effect]}>{effect}</Badge>;
}
