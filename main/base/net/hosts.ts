import { BlockList, isIP } from 'node:net';

const LOOPBACK = ['127.0.0.0/8', '0.0.0.0/8', '::/127'];
const PRIVATE = [
  ...LOOPBACK,
  '10.0.0.0/8',
  '100.64.0.0/10',
  '169.254.0.0/16',
  '172.16.0.0/12',
  '192.168.0.0/16',
  '192.0.0.0/24',
  '198.18.0.0/15',
  // Multicast, reserved and broadcast.
  '224.0.0.0/3',
  'ff00::/8',
  // Ways of writing an IPv4 address, any of which could be private.
  '::/96',
  '64:ff9b::/32',
  '2002::/16',
  'fec0::/10',
  'fc00::/7',
  'fe80::/10',
];

const familyOf = (address: string) => (isIP(address) === 6 ? 'ipv6' : 'ipv4');

function within(ranges: string[], names: RegExp): (host: string) => boolean {
  const list = new BlockList();
  // eslint-disable-next-line no-restricted-syntax -- This is a range of addresses.
  for (const [address = '', bits] of ranges.map((range) => range.split('/'))) {
    list.addSubnet(address, Number(bits), familyOf(address));
  }
  return (host) => (isIP(host) ? list.check(host, familyOf(host)) : names.test(host));
}

/** These two judge by spelling alone, since looking a name up would already send it out. */
export const isLoopback = within(LOOPBACK, /(^|\.)localhost$/);
export const isPrivate = within(PRIVATE, /^[^.]*$|\.(localhost|local|internal|lan|home\.arpa)$/);

/** One spelling for each host: `0x7f.1` is `127.0.0.1`, and `Example.com.` is `example.com`. */
export function canonicalHost(host: string): string | undefined {
  const url = URL.parse(`http://${isIP(host) === 6 ? `[${host}]` : host}:80`);
  return url?.hostname.replace(/^\[|\]$|\.$/g, '');
}
