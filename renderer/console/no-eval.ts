import { config } from 'zod';

// zod tries `new Function` as the contract's schemas load, which the CSP reports as a violation.
config({ jitless: true });
