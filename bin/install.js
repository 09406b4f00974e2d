#!/usr/bin/env node
'use strict';
// `node bin/install.js FLAGS…` is `shadowshield-mcp install FLAGS…`.
process.argv.splice(2, 0, 'install');
require('./shadowshield-mcp.js');
