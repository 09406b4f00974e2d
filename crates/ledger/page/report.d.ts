// The parts of `stats --json` that the page reads. The source is ../src/report.rs.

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
  rest?: boolean;
}

interface RecentCall extends Pick<Figures, 'saved' | 'before' | 'after'> {
  time: number;
  project: string;
  server: string;
  tool: string;
  mechanism: keyof Figures['byMechanism'] | 'untouched' | 'retrieval';
  reason: string;
}

interface Savings extends Figures, Record<`by${'Day' | 'Project' | 'Client' | 'Server' | 'Tool'}`, Row[]> {
  keptOut: Figures;
  requested: Figures;
  since: string | null;
  skippedLines: number;
  recent: RecentCall[];
}

declare var shadowshieldReport: Savings | undefined;
declare var Chart: typeof import('chart.js').Chart;
