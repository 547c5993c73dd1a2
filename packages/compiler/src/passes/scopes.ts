import { Builder } from "../ir/builder.ts";
import type { Body, KernelIR, Value, Variable } from "../ir/types.ts";
import { bodiesOf, mapArgs, mapBodies } from "../ir/walk.ts";

/** Carries through a variable each temp that is used outside the list that defines it. */
export function repairScopes(ir: KernelIR): KernelIR {
  const builder = new Builder(ir.nextId);
  const visible = new Set<number>();
  const carriers = new Map<number, Variable>();

  function leave(body: Body): void {
    for (const statement of body) for (const { id } of statement.results) visible.delete(id);
  }

  function find(body: Body): void {
    for (const statement of body) {
      for (const arg of statement.args) {
        if (arg.kind === "temp" && !visible.has(arg.id) && !carriers.has(arg.id))
          carriers.set(arg.id, builder.variable(arg.type));
      }
      for (const { id } of statement.results) visible.add(id);
      bodiesOf(statement).forEach(find);
    }
    leave(body);
  }

  const reach = (value: Value): Value =>
    value.kind === "temp" && !visible.has(value.id) ? builder.get(carriers.get(value.id)!) : value;

  function repair(body: Body): Body {
    return builder.collect(() => {
      for (const statement of body) {
        for (const { id } of statement.results) visible.add(id);
        builder.emit(mapBodies(mapArgs(statement, reach), repair));
        for (const result of statement.results)
          if (carriers.has(result.id)) builder.set(carriers.get(result.id)!, result);
      }
      leave(body);
    });
  }

  find(ir.body);
  if (carriers.size === 0) return ir;
  const body = repair(ir.body);
  return { ...ir, body, nextId: builder.nextId };
}
