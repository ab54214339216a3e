import { expect, test } from 'vitest';
import { canonicalHost, isLoopback, isPrivate } from './hosts.ts';

test.each([
  ['Example.COM.', 'example.com', 'public'],
  ['localhost.example.com', 'localhost.example.com', 'public'],
  ['2001:db8::1', '2001:db8::1', 'public'],
  ['0x7f.1', '127.0.0.1', 'loopback'],
  ['2130706433', '127.0.0.1', 'loopback'],
  ['0', '0.0.0.0', 'loopback'],
  ['[0:0::1]', '::1', 'loopback'],
  ['::ffff:127.0.0.1', '::ffff:7f00:1', 'loopback'],
  ['app.LOCALHOST', 'app.localhost', 'loopback'],
  ['192.168.1.1', '192.168.1.1', 'private'],
  ...[
    '10.1.2.3',
    '100.64.0.1',
    '169.254.1.1',
    '172.31.255.255',
    '224.0.0.1',
    '255.255.255.255',
    'fd00::1',
    'fe80::1',
    '::ffff:a00:1',
    '64:ff9b::a00:1',
  ].map((address) => [address, address, 'private']),
  ...['172.32.0.1', '192.0.2.1', '100.128.0.1'].map((address) => [address, address, 'public']),
  ['nas', 'nas', 'private'],
  ['printer.local', 'printer.local', 'private'],
])('%s is spelled %s, and is %s', (written, host, reach) => {
  expect(canonicalHost(written)).toBe(host);
  expect([isLoopback(host), isPrivate(host)]).toEqual([reach === 'loopback', reach !== 'public']);
});
