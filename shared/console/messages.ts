import { id, takes } from './method';

/** What an agent wanted to tell the person. */
export interface Message {
  id: string;
  agent: string;
  sessionId: string;
  text: string;
}

export const messageMethods = {
  /** Those that nobody has dismissed, oldest first. */
  messages: takes({}).gives<Message[]>().refreshedBy('messages'),
  dismissMessage: takes({ id }).gives(),
};
