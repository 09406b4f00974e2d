// The parts of the scripts' data that the page reads. The sources are ../src and ../../audit/src/report.rs.

interface Figures {
  saved: number;
  before: number;
  after: number;
  calls: number;
  shortened: number;
  retrievals: number;
  retrievedTokens: number;
  byMechanism: Record<'compression' | 'dedup' | 'optimization', number>;
}

interface Row extends Figures {
  name: string;
  server?: string;
  folder?: string;
  rest?: boolean;
}

interface RecentCall extends Pick<Figures, 'saved' | 'before' | 'after'> {
  time: number;
  project: string;
  server: string;
  tool: string;
  mechanism: keyof Figures['byMechanism'] | 'untouched' | 'retrieval';
  reason: string;
  handle?: string;
}

interface Savings extends Figures, Record<`by${'Day' | 'Project' | 'Client' | 'Server' | 'Tool'}`, Row[]> {
  keptOut: Figures;
  requested: Figures;
  since: string | null;
  skippedLines: number;
  recent: RecentCall[];
  /** Missing when a process of an earlier release wrote last. */
  timeline?: { from: string | null; quarters: Record<string, number[]> };
}

interface Status {
  configError: string | null;
  paused: boolean;
  pausedServers: string[];
}

interface Amount {
  tokens: number;
  dollars: number | null;
  share: number;
}

type Part = 'startingContext' | 'toolResults' | 'output' | 'prompts' | 'unattributed';

interface Spending {
  requests: number;
  bill: Amount;
  parts: Record<Part, Amount>;
  forecast: Amount;
}

interface ToolSpending {
  name: string;
  server?: string;
  resultTokens: number;
  wouldSave: number;
  bill: Amount;
}

interface Audit
  extends
    Spending,
    Record<'byProject' | 'byWeek', (Spending & { name: string })[]>,
    Record<'byTool' | 'byServer', ToolSpending[]> {
  time: number;
  scope: string[];
  from: string | null;
  to: string | null;
  conversations: number;
  withoutInput: number;
  resultTokens: number;
  wouldSave: number;
  shielded: Record<'saved' | 'retrievals' | 'repeats', { calls: number; bill: Amount }> & { net: Amount };
  advice: { finding: string; step: string; saves: Amount | null }[];
  shareOf: 'dollars' | 'tokens';
  pricesDate: string;
  unpricedModels: string[];
}

declare var shadowshieldReport: Savings | undefined;
declare var shadowshieldStatus: Status | undefined;
declare var shadowshieldAudit: Audit | undefined;
declare var Chart: typeof import('chart.js').Chart;
