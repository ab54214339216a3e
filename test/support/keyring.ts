import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished } from 'vitest';
import { tempFolder } from './folders.ts';

export const KEYRING_PROGRAMS = {
  'dbus-daemon': 'dbus',
  'dbus-send': 'dbus',
  'gnome-keyring-daemon': 'gnome-keyring',
};

/** A private D-Bus with a real, unlocked GNOME Keyring. Pass `env` to whatever should use it. */
export async function startKeyring() {
  const home = tempFolder();
  const base = { PATH: process.env.PATH, HOME: home, XDG_RUNTIME_DIR: home };
  const bus = spawn(
    'dbus-daemon',
    ['--session', '--nofork', '--print-address', `--address=unix:path=${home}/bus`],
    { env: base },
  );
  const env = { DBUS_SESSION_BUS_ADDRESS: String((await once(bus.stdout, 'data'))[0]).trim() };
  const daemon = spawn('gnome-keyring-daemon', ['--foreground', '--unlock', '--components=secrets'], {
    env: { ...base, ...env },
  });
  daemon.stdin.end('test');
  onTestFinished(() => void [daemon.kill(), bus.kill()]);

  const send = (...args: string[]) =>
    spawnSync('dbus-send', ['--print-reply', ...args], { env: { ...base, ...env }, encoding: 'utf8' }).stdout;
  await expect
    .poll(() => send('--dest=org.freedesktop.DBus', '/', 'org.freedesktop.DBus.ListNames'))
    .toContain('org.freedesktop.secrets');
  const lock = () =>
    send(
      '--dest=org.freedesktop.secrets',
      '/org/freedesktop/secrets',
      'org.freedesktop.Secret.Service.Lock',
      'array:objpath:/org/freedesktop/secrets/collection/login',
    );
  return { env, lock };
}
