import { type Dim3, OffloadError } from "@offload-ts/core/plugin";

/** The error code under which each kind of finding reaches the program. */
const CODES = {
  "out-of-bounds": "BOUNDS",
  misaligned: "BOUNDS",
  "after-free": "BOUNDS",
  race: "RACE",
  uninitialized: "UNINITIALIZED",
  barrier: "BARRIER",
  deadlock: "BARRIER",
  stale: "STALE",
  leak: "MAPPING",
  trap: "THROWN",
  timeout: "DEVICE_LOST",
} as const;

export type FindingKind = keyof typeof CODES;

export interface SourceLine {
  readonly file: string;
  readonly line: number;
  /** Known for kernels that were written as functions. */
  readonly text?: string | undefined;
}

/** One thread's part in a finding. */
export interface Witness {
  readonly action: string;
  readonly team: Dim3;
  readonly thread: Dim3;
  readonly source: SourceLine;
}

/** A bug that a simulator found in the program that it runs. */
export interface Finding {
  readonly kind: FindingKind;
  readonly kernel: string;
  readonly array?: string | undefined;
  readonly index?: number | undefined;
  readonly threads: readonly Witness[];
  /** All of the above, for people. */
  readonly message: string;
}

export interface FindingParts extends Omit<Finding, "message"> {
  readonly problem: string;
  readonly advice: string;
}

export function makeFinding({ problem, advice, ...facts }: FindingParts): Finding {
  const lines = [`In kernel ${facts.kernel}, ${problem}.`];
  for (const { action, team, thread, source } of facts.threads) {
    const place = source.text === undefined ? `${source.file}:${source.line}` : `line ${source.line} of ${source.file}`;
    lines.push(`  thread (${thread.join(", ")}) of team (${team.join(", ")}) ${action} at ${place}`);
    if (source.text !== undefined) lines.push(`      ${source.text}`);
  }
  return { ...facts, message: [...lines, advice].join("\n") };
}

/** One error for the findings of a launch, with the first one's code. */
export function errorFor(findings: readonly Finding[]): OffloadError {
  return new OffloadError(CODES[findings[0]!.kind], findings.map((finding) => finding.message).join("\n\n"));
}

const fatal = new WeakSet<Finding>();

/** Whether it ended its kernel. */
export function isFatal(finding: Finding): boolean {
  return fatal.has(finding);
}

/** Ends a kernel, as a hardware exception does. */
export class KernelFault extends Error {
  readonly finding: Finding;

  constructor(finding: Finding) {
    super(finding.message);
    this.finding = finding;
    fatal.add(finding);
  }
}
