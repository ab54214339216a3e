import { app, Menu, nativeImage, Tray } from 'electron';
import idleIcon from '../../build/tray-idle.png?inline';
import waitingIcon from '../../build/tray-waiting.png?inline';
import type { ControlPlane } from '../control-plane';
import { TRAY_HAS_TITLE } from '../platform/desktop';
import type { ConsoleWindow } from './window';

export function showTray(
  { approvals, preferences, console, owner }: ControlPlane,
  window: ConsoleWindow,
): void {
  const iconOf = (dataURL: string) => {
    const icon = nativeImage.createEmpty();
    icon.addRepresentation({ scaleFactor: 2, dataURL });
    return icon;
  };
  const icons = { idle: iconOf(idleIcon), waiting: iconOf(waitingIcon) };
  const tray = new Tray(icons.idle).on('click', () => window.show());

  const update = () => {
    const count = approvals.cards().length;
    const { paused } = preferences;
    const waiting = count === 0 ? 'Nothing is waiting' : `${count} waiting for approval`;
    tray.setImage(count === 0 ? icons.idle : icons.waiting);
    tray.setToolTip(`Reins: ${paused ? 'paused. ' : ''}${waiting}`);
    if (TRAY_HAS_TITLE) tray.setTitle(count === 0 ? '' : String(count));
    app.setBadgeCount(count);
    tray.setContextMenu(
      Menu.buildFromTemplate([
        { label: waiting, enabled: count > 0, click: () => window.show({ screen: 'approvals' }) },
        { label: 'Open Reins', click: () => window.show() },
        { type: 'separator' },
        {
          label: 'Pause all agents',
          type: 'checkbox',
          checked: paused,
          click: () => void console.call(owner(), 'setPaused', { paused: !paused }),
        },
        { type: 'separator' },
        { label: 'Quit Reins', click: () => app.quit() },
      ]),
    );
  };
  update();
  console.subscribe((event) => {
    if (event.type === 'changed' && (event.topic === 'approvals' || event.topic === 'status')) update();
  });
}
