import { jsonIn } from '../../../shared/json';
import { type Passkey, passkeySchema } from '../../../shared/team/passkey';

// G10: a person's check code comes from the passkey as their own browser made it. Were it read back from the hub,
// whoever holds the database could show both them and the admin the code of another key.

const itemOf = (name: string) => `reins.offer.${name}`;

export const keepOffer = (name: string, passkey: Passkey) =>
  localStorage.setItem(itemOf(name), JSON.stringify(passkey));

export const keptOffer = (name: string) =>
  passkeySchema.safeParse(jsonIn(localStorage.getItem(itemOf(name)) ?? '')).data;
