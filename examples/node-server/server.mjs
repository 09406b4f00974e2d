// An MCP server whose results are compressed and deduplicated. Only the last line is ShadowShield's.
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { shield } from 'shadowshield-mcp';

const server = new McpServer({ name: 'time-zones', version: '1.0.0' });

server.registerTool(
  'list_time_zones',
  { description: 'Lists the IANA time zones.', annotations: { readOnlyHint: true } },
  () => {
    const zones = Intl.supportedValuesOf('timeZone').map((id) => {
      const [area, place = null, detail = null] = id.split('/');
      return { id, area, place, detail };
    });
    return { content: [{ type: 'text', text: JSON.stringify(zones, null, 2) }] };
  },
);

await server.connect(shield(new StdioServerTransport()));
