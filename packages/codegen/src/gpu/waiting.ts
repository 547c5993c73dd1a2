import { type KernelIR, type Statement, walk } from "@offload-ts/compiler/ir";

/** Makes a test of whether a statement is an atomic whose result is read. A loop with one may wait for another thread. */
export function atomicReadTest(ir: KernelIR): (statement: Statement) => boolean {
  const used = new Set<number>();
  walk(ir.body, ({ args }) => {
    for (const arg of args) if (arg.kind === "temp") used.add(arg.id);
  });
  return (statement) => statement.kind === "atomic" && used.has(statement.results[0].id);
}
