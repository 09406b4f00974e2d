/** How much may be left out. */
export type Level = 'off' | 'lossless' | 'balanced' | 'aggressive';

/** How shortened JSON is written: as tables for a model, as valid JSON, or only without whitespace. */
export type Format = 'compact' | 'json' | 'minified';

/** The rules that `config.json` takes for a server or a tool. */
export interface Rules {
  level?: Level;
  /** By default `json` for clients of unknown name, which may be programs. */
  format?: Format;
  /** JSON keys to keep. When there are any, records lose their other keys. */
  keep?: string[];
  /** JSON keys to leave out at any depth. */
  drop?: string[];
  /** A result still over this many tokens is cut. */
  budget?: number;
  /** Whether results are file contents, which stay exact. */
  verbatim?: boolean;
  /** Whether originals are stored. Without them nothing is left out. */
  store?: boolean;
  /** Whether references, deltas and replays are sent. */
  dedup?: boolean;
  /** Forces replay on or off. */
  replay?: boolean;
  /** The thresholds are listed in `config.schema.json`. */
  [setting: string]: unknown;
}

export interface ShieldOptions extends Rules {
  /** The server's name in the settings and the savings. By default it is the one that the server states. */
  name?: string;
  /** Rules by tool name; `*` and `?` are wildcards. */
  tools?: Record<string, Rules>;
}

/** What `shield` needs of an MCP SDK server transport, 1.x or 2.x. */
export interface Transport {
  start(): Promise<void>;
  send(message: any, options?: any): Promise<void>;
  close(): Promise<void>;
  onmessage?: ((message: any, extra?: any) => void) | undefined;
  onerror?: ((error: Error) => void) | undefined;
}

/**
 * Gives a server compression, dedup and `shadowshield_expand`:
 * `await server.connect(shield(new StdioServerTransport()))`.
 */
export declare function shield<T extends Transport>(transport: T, options?: ShieldOptions): T;

/** Sums over some calls, in o200k_base tokens. */
export interface Figures {
  /** `before - after`. Retrievals can take it below zero. */
  saved: number;
  before: number;
  after: number;
  calls: number;
  /** Calls whose result was deduplicated, compressed or optimised. */
  shortened: number;
  /** Calls that fetched an original again. */
  retrievals: number;
  /** The part of `after` that retrievals cost. */
  retrievedTokens: number;
  byMechanism: { dedup: number; compression: number; optimization: number };
}

export interface StatsRow extends Figures {
  name: string;
  /** In the table of tools, the tool's server. */
  server?: string;
  /** In the table of projects, the project's folder. */
  folder?: string;
  /** Marks the row that sums whatever has no row of its own. */
  rest?: true;
}

export interface RecentCall {
  /** Milliseconds since the Unix epoch. */
  time: number;
  project: string;
  client: string;
  server: string;
  tool: string;
  mechanism: 'untouched' | 'dedup' | 'compression' | 'optimization' | 'retrieval';
  reason: string;
  before: number;
  after: number;
  saved: number;
  requested: boolean;
  handle?: string;
}

export interface Stats extends Figures {
  version: number;
  /** Tool results on their way to a model. */
  keptOut: Figures;
  /** Texts that someone asked to have shortened. */
  requested: Figures;
  thisWeek: Figures;
  lastWeek: Figures;
  /** The first day with a call, as `YYYY-MM-DD`. */
  since: string | null;
  /** Lines of the ledger that were torn or foreign. */
  skippedLines: number;
  byDay: StatsRow[];
  byWeek: StatsRow[];
  byProject: StatsRow[];
  byClient: StatsRow[];
  byServer: StatsRow[];
  byTool: StatsRow[];
  recent: RecentCall[];
}

export interface AuditOptions {
  /** Transcripts, or folders of them. By default those that the clients keep on this machine. */
  paths?: string[];
  /** The first local day to count, as `YYYY-MM-DD`. */
  since?: string;
  /** Only the conversations that began in this folder or below it. */
  project?: string;
  /** Dollars per million tokens, by model. */
  prices?: Record<string, { input: number; output: number; cacheRead?: number; cacheWrite?: number }>;
}

/** Some of the bill. */
export interface Amount {
  /** In the models' own tokens, each counted every time that it is sent. */
  tokens: number;
  /** `null` where no model has a price. */
  dollars: number | null;
  /** Of the whole bill, from 0 to 1. */
  share: number;
}

export interface Spending {
  requests: number;
  usage: { input: number; cacheRead: number; cacheWrite: number; output: number };
  bill: Amount;
  parts: Record<'startingContext' | 'toolResults' | 'output' | 'prompts' | 'unattributed', Amount>;
  /** What ShadowShield would have taken off the bill. */
  forecast: Amount;
}

export interface ToolSpending {
  name: string;
  server?: string;
  calls: number;
  resultTokens: number;
  wouldSave: number;
  bill: Amount;
  forecast: Amount;
}

export interface Audit
  extends
    Spending,
    Record<'byProject' | 'byClient' | 'byModel' | 'byWeek', (Spending & { name: string })[]>,
    Record<'byTool' | 'byServer', ToolSpending[]> {
  version: number;
  /** When it was made, in milliseconds since the Unix epoch. */
  time: number;
  /** The paths and the project that were asked for. */
  scope: string[];
  from: string | null;
  to: string | null;
  conversations: number;
  /** Conversations whose transcripts lack the input of some requests. */
  withoutInput: number;
  /** The o200k_base tokens of all tool results, each counted once. */
  resultTokens: number;
  /** How many of them ShadowShield would have left out: a forecast. */
  wouldSave: number;
  /** Work that was done with ShadowShield on. */
  shielded: Record<'saved' | 'retrievals' | 'repeats', { calls: number; resultTokens: number; bill: Amount }> & {
    net: Amount;
    notInLedger: number;
  };
  advice: { kind: string; finding: string; step: string; saves: Amount | null }[];
  shareOf: 'dollars' | 'tokens';
  pricesDate: string;
  unpricedModels: string[];
  skipped: { tornLines: number; unknownRecords: number; files: number };
  configError: string | null;
}
