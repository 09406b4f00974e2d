// The data in the scripts that the page loads. It is what the library's stats() and audit() return, and little more.

type Figures = import('../../../index.js').Figures;
type Row = import('../../../index.js').StatsRow;
type RecentCall = import('../../../index.js').RecentCall;
type Amount = import('../../../index.js').Amount;
type Spending = import('../../../index.js').Spending;
type ToolSpending = import('../../../index.js').ToolSpending;
type Audit = import('../../../index.js').Audit;
type Part = keyof Spending['parts'];

type Savings = import('../../../index.js').Stats & {
  /** Missing when a process of an earlier release wrote last. */
  timeline?: { from: string | null; quarters: Record<string, number[]> };
};

interface Status {
  configError: string | null;
  paused: boolean;
  pausedServers: string[];
}

declare var shadowshieldReport: Savings | undefined;
declare var shadowshieldStatus: Status | undefined;
declare var shadowshieldAudit: Audit | undefined;
declare var Chart: typeof import('chart.js').Chart;
