import type { Operand } from "../ptx/syntax.ts";
import { STORABLE, U32 } from "../ptx/types.ts";
import type { Rule, Rules, Writer } from "../translate/writer.ts";
import { accessMemory, elementsOf, takeSpace, takeVector } from "./addressing.ts";

const EVICTION = ["normal", "unchanged", "first", "last"].flatMap((name) => [`L1::evict_${name}`, `L2::evict_${name}`]);
const HINTS = [
  ...EVICTION,
  "L1::no_allocate",
  "L2::64B",
  "L2::128B",
  "L2::256B",
  "ca",
  "cg",
  "cs",
  "lu",
  "wb",
  "wt",
  "nc",
];

/** Takes the modifiers that only steer caches. Returns how many operands they add. */
export function takeHints(w: Writer): number {
  while (w.option(...HINTS) !== undefined);
  return w.flag("L2::cache_hint") ? 1 : 0;
}

/** All threads see one memory here, so a scope changes nothing. */
export function takeScope(w: Writer): void {
  w.option("cta", "gpu", "sys");
}

export function emitFence(w: Writer): void {
  if (w.context.linker.checks) w.emit("grid.order.fence(t);");
}

/** Whether the access is strong. */
function takeOrdering(w: Writer, own: "acquire" | "release"): boolean {
  w.flag("mmio");
  const ordering = w.option("weak", "volatile", "cv", "relaxed", own) ?? "weak";
  if (ordering === "relaxed" || ordering === own) takeScope(w);
  if (ordering === "release") emitFence(w);
  return ordering !== "weak";
}

function transfer(writes: boolean): Rule {
  return (w) => {
    const [first, second] = w.operands(2, takeHints(w));
    const [address, data] = writes ? [first, second] : [second, first];
    const [space, lanes, type] = [takeSpace(w), takeVector(w), w.type(STORABLE)];
    const atomic = takeOrdering(w, writes ? "release" : "acquire");
    const elements = elementsOf(w, data, lanes);
    const elementBytes = type.bits / 8;
    const isUnused = (element: Operand): boolean => element.kind !== "register" || !w.context.usage.read.has(element);
    const unusedElements = writes ? 0 : elements.reduce((mask, item, lane) => mask | (+isUnused(item) << lane), 0);
    const access = { bytes: lanes * elementBytes, elementBytes, unusedElements, atomic, reads: !writes, writes };
    accessMemory(w, address, space, access, ({ view, offset }) => {
      w.allowsWider = true;
      elements.forEach((element, lane) => {
        w[writes ? "store" : "load"](element, type, view, lane === 0 ? offset : `${offset} + ${lane * elementBytes}`);
      });
    });
  };
}

/** The copy is done at once, which is one of the orders that the instruction allows. */
function copyAsync(w: Writer): void {
  w.choice("async");
  const step = w.option("commit_group", "wait_group", "wait_all");
  if (step !== undefined) {
    w.operands(step === "wait_group" ? 1 : 0);
    return;
  }
  if (takeSpace(w) !== "shared" || takeSpace(w) !== "global") throw w.error(`the simulator does not support ${w.name}`);
  const hints = takeHints(w);
  const [to, from, size, ...rest] = w.operands(3, 1 + hints);
  const bytes = size.kind === "integer" ? Number(size.value) : 0;
  if (![4, 8, 16].includes(bytes)) throw w.error(`${w.name} copies 4, 8 or 16 bytes`);
  const limit = rest.length > hints ? rest[0] : undefined;
  let count = `${bytes}`;
  if (limit?.kind === "register" && limit.type.kind === "predicate") count = `${w.predicate(limit)} ? 0 : ${bytes}`;
  else if (limit !== undefined) count = w.whole(limit, U32);
  count = w.temp(count);
  const data = w.temp(`new Uint8Array(${bytes})`);
  const access = { bytes, elementBytes: bytes, unusedElements: 0, atomic: false };
  w.emit(`if (${count} > 0) {`);
  accessMemory(w, from, "global", { ...access, reads: true, writes: false }, ({ view, offset }) => {
    w.emit(`for (let at = 0; at < ${count} && at < ${bytes}; at++) ${data}[at] = ${view}.getUint8(${offset} + at);`);
  });
  w.emit("}");
  accessMemory(w, to, "shared", { ...access, reads: false, writes: true }, ({ view, offset }) => {
    w.emit(`for (let at = 0; at < ${bytes}; at++) ${view}.setUint8(${offset} + at, ${data}[at]);`);
  });
}

const prefetch: Rule = (w) => {
  takeSpace(w);
  takeHints(w);
  w.option("L1", "L2");
  w.operands(1);
};

export const MEMORY_RULES: Rules = {
  ld: transfer(false),
  ldu: transfer(false),
  st: transfer(true),
  cp: copyAsync,
  prefetch,
  prefetchu: prefetch,

  membar(w) {
    w.choice("cta", "gl", "sys");
    w.operands(0);
    emitFence(w);
  },

  fence(w) {
    w.option("sc", "acq_rel", "acquire", "release");
    w.choice("cta", "gpu", "sys");
    w.operands(0);
    emitFence(w);
  },
};
