// The Wend client for browsers. docs/web-client.md is its manual.
export { Client } from './client.ts';
export { WendError } from './types.ts';
export type * from './types.ts';
