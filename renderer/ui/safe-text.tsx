import type { ReactNode } from 'react';

/** Controls, format and bidirectional marks, fillers, and blanks that only look like a space. */
const INVISIBLE = /(?! )[\p{Cc}\p{Cf}\p{Cs}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]/gu;

const ENDS_IN_EMOJI_JOINER = /\p{Emoji}(?:\ufe0f|\ufe0f?\u200d)$/u;

const NAMES: Partial<Record<string, string>> = { '\t': 'TAB', '\n': 'LF', '\r': 'CR', '\x1b': 'ESC' };

interface SafeTextProps {
  text: string;
  /** Lets line feeds and tabs lay the text out. */
  multiline?: boolean;
  /** For conversation, which nothing runs: the joiners inside an emoji are not named. */
  prose?: boolean;
}

/** Text that came from outside Reins, with each character that would not show named in its place. */
export function SafeText({ text, multiline = false, prose = false }: SafeTextProps) {
  return <span className="safe-text">{withMarks(text, multiline, prose)}</span>;
}

/** The inside of a `SafeText`, for text that is shown in several pieces. */
export function withMarks(text: string, multiline: boolean, prose = false): ReactNode[] {
  const parts: ReactNode[] = [];
  let from = 0;
  for (const { 0: character, index } of text.matchAll(INVISIBLE)) {
    if (multiline && (character === '\n' || character === '\t')) continue;
    if (prose && ENDS_IN_EMOJI_JOINER.test(text.slice(Math.max(0, index - 3), index + 1))) continue;
    parts.push(
      text.slice(from, index),
      <span key={index} className="invisible-mark">
        {nameOf(character)}
      </span>,
    );
    from = index + character.length;
  }
  return [...parts, text.slice(from)];
}

function nameOf(character: string): string {
  return (
    NAMES[character] ?? `U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0')}`
  );
}
