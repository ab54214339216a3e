import { expect, test } from 'vitest';
import { tempFolder, writeFiles } from '../../../test/support/folders.ts';
import { Aside } from '../../base/aside.ts';
import { atOnce } from '../../base/steps.ts';
import { Listings } from '../folders/listings.ts';
import { Redactor } from './redactor.ts';

const VALUE = 'q7Zk2Vd9xLm4Tn8Rb3Wc';

test("G7 the walk after a command is not served from another command's earlier look", async () => {
  const root = tempFolder({ 'a.txt': '' });
  const [listings, look] = [new Listings(new Aside()), new Map()];
  const redactor = new Redactor({}, undefined, undefined, listings);
  redactor.maskFor(root);
  const underWay = redactor.files.firstWalk(root);
  atOnce(listings.check([root], look));
  const beforeAnother = redactor.files.in(root, look);
  writeFiles(root, { '.env': `MADE=${VALUE}\n` });
  await Promise.all([underWay, beforeAnother, redactor.files.in(root)]);
  expect(redactor.maskFor()(VALUE)).toBe('[reins-masked:MADE]');
});
