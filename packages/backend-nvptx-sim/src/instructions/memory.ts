import type { Operand } from "../ptx/syntax.ts";
import { STORABLE } from "../ptx/types.ts";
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

const SCOPES = ["cta", "cluster", "gpu", "sys"];

/** Takes the modifiers that only steer caches. Returns how many operands they add. */
export function takeHints(w: Writer): number {
  while (w.option(...HINTS) !== undefined);
  return w.flag("L2::cache_hint") ? 1 : 0;
}

/** All threads see one memory here, so a scope changes nothing. */
export function takeScope(w: Writer): void {
  w.option(...SCOPES);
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
  prefetch,
  prefetchu: prefetch,

  membar(w) {
    w.choice("cta", "gl", "sys");
    w.operands(0);
    emitFence(w);
  },

  fence(w) {
    w.operands(0);
    // Copies and threads see one memory here, so a proxy fence has nothing to order.
    if (w.flag("proxy")) {
      w.choice("async", "alias");
      takeSpace(w);
      return;
    }
    w.flag("mbarrier_init");
    w.option("sc", "acq_rel", "acquire", "release");
    w.choice(...SCOPES);
    emitFence(w);
  },

  // A policy only steers caches.
  createpolicy(w) {
    w.choice("fractional", "range", "cvt");
    w.option("L2", "global");
    takeHints(w);
    w.setWords(w.operands(1, 3)[0], w.type(["b64"]), ["0", "0"]);
  },
};
