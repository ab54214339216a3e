import { type AsideWork, withBuffers } from '../base/aside';
import { serveParent } from '../base/threads';
import { Account } from '../core/secrets/account';
import { type Lessons, maskTaught } from '../core/secrets/masker';
import { JOBS, MASKING_JOBS } from './jobs';

const sharedAccount = new Account();

serveParent({
  run(name, given) {
    const args = given.map((arg) => withBuffers(arg));
    const masking = MASKING_JOBS.find((job) => job.name === name);
    if (masking) args[0] = maskTaught(sharedAccount, args[0] as Lessons);
    const found = masking ?? JOBS.find((job) => job.name === name);
    if (!found) throw new Error(`The job "${name}" is not listed in wiring/jobs.ts.`);
    return Reflect.apply(found.work, undefined, args) as unknown;
  },
} satisfies AsideWork);
