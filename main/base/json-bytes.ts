import { job } from './aside';

export const JSON_BYTES = job('JSON as bytes', (value: unknown) => Buffer.from(JSON.stringify(value)));
