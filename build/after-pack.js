// The app runs the archive's scripts. The `reins` command runs this copy, under the Node that is unpacked beside it.
// As extra resources, they would be left out of the archive.
import { cp } from 'node:fs/promises';
import { join } from 'node:path';

/** @param {import('electron-builder').AfterPackContext} context */
export async function afterPack({ packager, appOutDir }) {
  const copy = join(packager.getResourcesDir(appOutDir), 'app.asar.unpacked', 'out');
  for (const folder of ['main', 'renderer', 'page'])
    await cp(join(packager.projectDir, 'out', folder), join(copy, folder), { recursive: true });
}
