import { CASES } from './cases.ts';
import { startRig } from './rig.ts';

/** The longest hold of the gate's thread under the largest inputs, for the cases that are named or else for all. */
export async function stalls({ cases = Object.keys(CASES), profile = false }) {
  for (const name of cases) {
    if (!CASES[name])
      throw new Error(`There is no case ${name}. Choose from: ${Object.keys(CASES).join(', ')}`);
    console.log(`        stalls --case ${name}`);
    const rig = await startRig(profile);
    await CASES[name](rig);
    await rig.stop();
  }
}
