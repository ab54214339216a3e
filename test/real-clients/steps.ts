// What the checks say about a step, which is one tool call of the scripted model.

export const COMMENT = 'comment-canary';
export const SECRET = 'secret-canary-7f3a9c1e';

export const denied = (step) => Object.assign(step, { answer: 'deny', comment: COMMENT });
export const says = (step, text) => step.result?.includes(text) ?? false;
export const ended = (step, status) => step.traces.length === 1 && step.traces[0].status === status;
export const passed = (step) => step.cards.length === 0 && ended(step, 'ok');
export const asked = (step) => step.cards.length === 1 && ended(step, 'ok');
export const refused = (step) => step.cards.length === 1 && ended(step, 'denied') && says(step, COMMENT);

/** Whether the model was sent this text at any time in a run. */
export const heard = ({ requests }, text) => JSON.stringify(requests).includes(text);
export const warns = (card, text) => JSON.stringify(card?.preview ?? '').includes(text);
