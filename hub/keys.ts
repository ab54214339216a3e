import { createHmac, hkdfSync, randomBytes } from 'node:crypto';
import { Signer } from '../main/storage/chain/signer';
import { ReinsError } from '../shared/errors';
import type { Db } from './database/schema';

export interface HubKeys {
  /** It countersigns. The founding entry pins its public key. */
  signer: Signer;
  /** A digest that only the hub can make, in base64url. One purpose's never passes for another's. */
  mac: (purpose: string, text: string) => string;
}

const SHORTEST_SECRET = 32;

/** All of the hub's keys come from one secret. It is in the database unless the environment gives it. */
export async function loadKeys(db: Db, env: NodeJS.ProcessEnv): Promise<HubKeys> {
  const secret = env.REINS_HUB_SECRET?.trim() ?? (await storedSecret(db));
  if (secret.length < SHORTEST_SECRET) {
    throw new ReinsError(
      'INVALID_PARAMS',
      `REINS_HUB_SECRET must have at least ${SHORTEST_SECRET} characters. \`openssl rand -hex 32\` makes one.`,
    );
  }
  const derive = (purpose: string) => Buffer.from(hkdfSync('sha256', secret, '', purpose, 32));
  const macKey = derive('mac');
  return {
    signer: new Signer(derive('countersign')),
    mac: (purpose, text) => createHmac('sha256', macKey).update(`${purpose}:${text}`).digest('base64url'),
  };
}

async function storedSecret(db: Db): Promise<string> {
  await db
    .insertInto('hub_secret')
    .values({ secret: randomBytes(32).toString('hex') })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
  return (await db.selectFrom('hub_secret').select('secret').executeTakeFirstOrThrow()).secret;
}
