/** All that a simulator takes from Node, where there is one. */
import { type Checker, parseCheckers } from "../checks/options.ts";
import type { Finding } from "../findings.ts";

const node = globalThis.process as NodeJS.Process | undefined;

export function checkersFromEnvironment(): Checker[] {
  return [...parseCheckers(node?.env.OFFLOAD_CHECK)];
}

/** Appends a line of JSON to the file that `offload check` reads, and says whether there is one. */
export function logForCheck(entry: { finding: Finding } | { launched: string }): boolean {
  const path = node?.env.OFFLOAD_CHECK_LOG;
  if (!path) return false;
  node.getBuiltinModule("node:fs").appendFileSync(path, `${JSON.stringify(entry)}\n`);
  return true;
}

/** The default listener. Other findings reach the program as errors, but a leak is known too late for that. */
export function announce(finding: Finding): void {
  if (!logForCheck({ finding }) && finding.kind === "leak") console.warn(finding.message);
}

/** Calls `listener` if the program ends well. The result undoes that. */
export function atExit(listener: () => void): () => void {
  const onExit = (code: number): void => {
    if (code === 0) listener();
  };
  node?.once("exit", onExit);
  return () => node?.off("exit", onExit);
}
