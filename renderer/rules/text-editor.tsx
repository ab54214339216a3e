import { useState } from 'react';
import { PolicyText } from './policy-text';
import { SaveEdit } from './save-edit';

const STARTER = `rules:
  # - effect: deny
  #   action: tool/file/*
  #   where: { path: "infra/prod/**" }
  #   why: Production is changed by hand.
`;

export function TextEditor({
  text: loaded,
  base,
  onSaved,
}: {
  text: string;
  base: string;
  onSaved: () => void;
}) {
  // A text area holds every line end as one character, and its offsets count so.
  const opened = loaded.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n') || STARTER;
  const [text, setText] = useState(opened);
  return (
    <SaveEdit edit={{ kind: 'text', base, text }} onSaved={onSaved}>
      <PolicyText text={text} isChanged={text !== opened} onChange={setText} />
    </SaveEdit>
  );
}
