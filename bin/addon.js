'use strict';
// The library. Each export is assigned by name, so that `import` finds it.
const native = require('./native.js');

exports.countTokens = native.countTokens;
exports.fingerprint = native.fingerprint;
exports.compress = native.compress;
exports.expand = native.expand;
exports.stats = native.stats;
exports.audit = native.audit;
exports.optimize = native.optimize;
exports.verify = native.verify;
exports.similarity = native.similarity;
exports.shield = require('./shield.js').shield;
