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

  /** @type {Map<unknown, () => void>} What waits for each tool list that was asked for here. */
  const awaitingList = new Map();

  /** @type {NonNullable<Transport['onmessage']>} */
  function route(message, extra) {
    const [toServer, toClient] = native.fromClient(session, JSON.stringify(message));
    if (toClient) {
      transport
        .send(JSON.parse(toClient), { relatedRequestId: message.id })
        .catch((error) => transport.onerror?.(error));
    }
    if (toServer || !toClient) handler?.(toServer ? JSON.parse(toServer) : message, extra);
  }

  transport.onmessage = (message, extra) => {
    const line = native.listRequestBefore(session, JSON.stringify(message));
    if (!line) return route(message, extra);
    const request = JSON.parse(line);
    awaitingList.set(request.id, () => route(message, extra));
    handler?.(request, extra);
  };

  /** @type {Transport['send']} */
  async function send(message, sendOptions) {
    const answer = native.fromServer(session, JSON.stringify(message));
    // Only a large result waits, so every other message keeps its place in the order.
    const rewritten = answer instanceof Promise ? await answer : answer;
    const resume = awaitingList.get(message.id);
    if (resume && awaitingList.delete(message.id)) return resume();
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
