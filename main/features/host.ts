import type { Notice } from '../../shared/console/app';
import type { Launcher } from '../platform/command-line';
import type { LoginItem } from '../platform/login-item';

/** What differs between the desktop app and `reins serve`. */
export interface Host {
  channel: 'desktop' | 'browser';
  /** The folder that holds the built `main`, `preload` and `renderer`. */
  buildFolder: string;
  launcher: Launcher;
  /** Until it resolves, the user's PATH and the like may still be added to Reins' environment. */
  envComplete?: Promise<unknown>;
  loginItem?: LoginItem;
  /** Draws a person's eye, and never takes the focus. */
  notify(notice: Notice): void;
  openInBrowser?(url: string): Promise<void>;
  /** One to open or, with `saveAs`, where to save one. Null when it is cancelled. */
  pickFile?(options: { saveAs?: string }): Promise<string | null>;
  pickFolder?(): Promise<string | null>;
}
