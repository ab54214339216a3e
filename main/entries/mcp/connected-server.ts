// The SDK's server is loaded only when a client connects.
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { AjvJsonSchemaValidator } from '@modelcontextprotocol/sdk/validation/ajv';
import { SERVER_INFO, SERVER_OPTIONS } from './server-info';

/** Each server would otherwise make a validator of its own. */
const jsonSchemaValidator = new AjvJsonSchemaValidator();

export const connectedServer = () => new Server(SERVER_INFO, { ...SERVER_OPTIONS, jsonSchemaValidator });
