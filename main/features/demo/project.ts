import { SYSTEM_SHELL } from '../../platform/toolchain';

/** The demo's workspace: a cart whose total ignores quantities, and the check that shows it. */
export const DEMO_FILES = {
  'README.md': '# Corner shop\n\nA tiny project for the Reins demo. Run `sh check.sh` to check it.\n',
  'cart.csv': 'tea,4,3\nbread,2,1\n',
  'total.sh': [
    `#!${SYSTEM_SHELL}`,
    '# Prints the total of cart.csv. Each line is: name, price, quantity.',
    'total=0',
    'while IFS=, read -r name price quantity; do',
    '  total=$((total + price))',
    'done < cart.csv',
    'echo "$total"',
    '',
  ].join('\n'),
  'check.sh': [
    `#!${SYSTEM_SHELL}`,
    'total=$(sh total.sh)',
    '[ "$total" = 14 ] || { echo "FAIL: the total is $total, not 14"; exit 1; }',
    'echo "PASS: the total is 14"',
    '',
  ].join('\n'),
};
