/** What lets one device join. The hub's database can change none of it, since a person carries it to the device. */
export interface DeviceInvitation {
  origin: string;
  /** It works once. */
  secret: string;
  /** The person whose device it will be. */
  owner: string;
  /** The digest of the log's last entry at the time. It pins the founding admin's key, and every entry since. */
  entry: string;
}

const FORM = /^#\/join\/([\w-]{20,100})\.([0-9a-f]{32})\.([0-9a-f]{64})$/;

export const invitationLink = ({ origin, secret, owner, entry }: DeviceInvitation) =>
  `${origin}/#/join/${secret}.${owner}.${entry}`;

/** Undefined for text that is not a whole invitation. */
export function invitationIn(link: string): DeviceInvitation | undefined {
  if (!URL.canParse(link)) return undefined;
  const { origin, protocol, hash } = new URL(link);
  const [, secret, owner, entry] = FORM.exec(hash) ?? [];
  return secret && owner && entry && /^https?:$/.test(protocol)
    ? { origin, secret, owner, entry }
    : undefined;
}
