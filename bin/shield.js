'use strict';
// Puts the engine between an MCP SDK server and its transport.
const native = require('./native.js');

/** @typedef {import('../index').Transport} Transport */

/** @type {typeof import('../index').shield} */
function shield(transport, options) {
  if (typeof transport?.send !== 'function' || typeof transport.start !== 'function') {
    const error = new TypeError('transport must be an MCP server transport');
    throw Object.assign(error, { code: 'SHADOWSHIELD_INVALID_ARGUMENT' });
  }
  const session = native.openSession(options);
  let handler = transport.onmessage;

  transport.onmessage = (message, extra) => {
    const [toServer, toClient] = native.fromClient(session, JSON.stringify(message));
    if (toClient) {
      transport
        .send(JSON.parse(toClient), { relatedRequestId: message.id })
        .catch((error) => transport.onerror?.(error));
    }
    if (toServer || !toClient) handler?.(toServer ? JSON.parse(toServer) : message, extra);
  };

  /** @type {Transport['send']} */
  async function send(message, sendOptions) {
    const rewritten = native.fromServer(session, JSON.stringify(message));
    return transport.send(rewritten ? JSON.parse(rewritten) : message, sendOptions);
  }

  // Everything else, such as an HTTP transport's handleRequest and sessionId, is the transport's own.
  return new Proxy(transport, {
    get(target, key) {
      if (key === 'send') return send;
      if (key === 'onmessage') return handler;
      const value = Reflect.get(target, key);
      const isMethod = typeof value === 'function' && key !== 'constructor' && !String(key).startsWith('on');
      return isMethod ? value.bind(target) : value;
    },
    set(target, key, value) {
      if (key !== 'onmessage') return Reflect.set(target, key, value);
      handler = value;
      return true;
    },
  });
}

module.exports = { shield };
