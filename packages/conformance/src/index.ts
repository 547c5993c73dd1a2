export type { CaseResult } from "./harness/run-case.ts";
export { type ConformanceOptions, type ConformanceReport, runConformance } from "./runner.ts";
