/** Turns an address operand into a region and an offset that are safe to use. */
import type { Operand, Space } from "../ptx/syntax.ts";
import { quote } from "../ptx/tokens.ts";
import { B32, B64 } from "../ptx/types.ts";
import { FIRST_FAR_SLOT, SHARED_OFFSET_MASK, SHARED_SHIFT, WINDOWS } from "../runtime/addresses.ts";
import { type Pair, splitWords } from "../translate/values.ts";
import type { Access, Writer } from "../translate/writer.ts";
import { addPairs } from "./wide.ts";

/** Undefined for a generic address. */
export function takeSpace(w: Writer): Space | undefined {
  // Each team is a cluster of its own.
  const shared = ["shared", "shared::cta", "shared::cluster"];
  const name = w.option("global", "const", "local", ...shared, "param", "param::entry", "param::func");
  return name?.split("::")[0] as Space | undefined;
}

export function takeVector(w: Writer): number {
  return Number(w.option("v2", "v4", "v8")?.[1] ?? 1);
}

export function elementsOf(w: Writer, operand: Operand, lanes: number): readonly Operand[] {
  const elements = operand.kind === "vector" ? operand.items : [operand];
  if (elements.length !== lanes) throw w.error(`${w.name} moves ${lanes} values, and has ${elements.length}`);
  return elements;
}

export function addressWords(w: Writer, operand: Operand, space: Space | undefined): Pair {
  if (operand.kind !== "address" && (operand.kind !== "offset" || operand.base?.kind !== "variable")) {
    throw w.error(`${w.name} needs an address in brackets`);
  }
  const { base, offset, index } = operand;
  if (base === undefined) {
    if (space !== "local") throw w.error("only in .local can an address be a plain number");
    return splitWords(offset);
  }
  if (base.kind === "variable") {
    if (space === undefined ? base.space === "param" : space !== base.space) {
      throw w.error(`${quote(base.name)} is in the .${base.space} space, which ${w.name} does not name`);
    }
    const [low, high] = w.addressOf(base, offset, index);
    if (base.space === "global" || base.space === "const") return [low!, high!];
    return [low!, `${WINDOWS[base.place?.in === "kernel" || base.space === "shared" ? base.space : "local"]}`];
  }
  if (space === "shared" || space === "local" || space === "param") {
    return [w.temp(`(${w.int(base, base.type.bits === 64 ? B64 : B32)} + ${splitWords(offset)[0]}) | 0`), "0"];
  }
  return offset === 0n ? w.pair(base, B64) : addPairs(w, w.pair(base, B64), splitWords(offset));
}

/** A kernel's own parameters have a region. Those of calls are in local memory. */
function isKernelParam(w: Writer, operand: Operand): boolean {
  const base = operand.kind === "address" || operand.kind === "offset" ? operand.base : undefined;
  return base?.kind === "variable" ? base.place?.in === "kernel" : w.context.fn.isKernel;
}

/** An access to a named parameter needs no test at run time. */
function checkNamedParam(w: Writer, operand: Operand, bytes: number): boolean {
  if (operand.kind !== "address" || operand.base?.kind !== "variable") return false;
  // A compiler may read the padding after a small structure.
  const end = Math.ceil(operand.base.bytes / bytes) * bytes;
  if (operand.offset < 0n || operand.offset + BigInt(bytes) > end) {
    throw w.error(`${w.name} reaches outside ${quote(operand.base.name)}`);
  }
  return true;
}

export interface Target {
  readonly region: string;
  /** A `DataView`. */
  readonly view: string;
  readonly offset: string;
}

/** Emits the tests for an access, then `body`, then what the checkers need after a store. `bypass` may take it over. */
export function accessMemory(
  w: Writer,
  address: Operand | Pair,
  space: Space | undefined,
  access: Access & { readonly reads: boolean; readonly writes: boolean },
  body: (target: Target) => void,
  bypass?: (region: string, offset: string, site: number) => void,
): void {
  const operand = "kind" in address ? address : undefined;
  const [low, high] = "kind" in address ? addressWords(w, address, space) : address;
  const { bytes, reads, writes } = access;
  const most = w.context.linker.capability >= 100 && (space ?? "global") === "global" ? 32 : 16;
  if (bytes > most) throw w.error(`${w.name} moves ${bytes} bytes, and may move at most ${most}`);
  const inKernelParams = space === "param" && isKernelParam(w, operand!);
  if (writes && (inKernelParams || space === "const")) throw w.error(`${w.name} writes to read-only memory`);
  if (space === "param" && checkNamedParam(w, operand!, bytes) && inKernelParams) {
    body({ region: "grid.params", view: "grid.paramView", offset: low });
    return;
  }

  const far = `regions[${high}] ?? lib.UNMAPPED`;
  let [region, offset, window] = [far, `${low} >>> 0`, high];
  if (space === undefined) region = `${high} >= ${FIRST_FAR_SLOT} ? ${far} : t.regionAt(${low}, ${high})`;
  else if (space === "shared") {
    region = `t.team.shared[${low} >>> ${SHARED_SHIFT}] ?? lib.UNMAPPED`;
    [offset, window] = [`${low} & ${SHARED_OFFSET_MASK}`, `${WINDOWS.shared}`];
  } else if (inKernelParams) [region, window] = ["grid.params", `${WINDOWS.param}`];
  else if (space === "local" || space === "param") [region, window] = ["t.local", `${WINDOWS.local}`];
  region = w.temp(region);
  offset = w.temp(space === undefined ? `(${low} & ${region}.offsetMask) >>> 0` : offset);

  const site = w.site(access);
  if (bypass) {
    w.emit(`if (grid.execution.holdsNarrowElements(${region}, ${offset})) {`);
    bypass(region, offset, site);
    w.emit(`t.poll(${region}, ${site}); } else {`);
  }
  // No other thread sees local memory, and unoptimised code copies it about before it is set.
  const checks = w.context.linker.checks && space !== "local" && space !== "param";
  const misaligned = bytes > 1 ? ` || (${offset} & ${bytes - 1}) !== 0` : "";
  for (const side of [...(reads ? ["read"] : []), ...(writes ? ["write"] : [])]) {
    const outside = `${offset} < ${region}.${side}Start || ${offset} > ${region}.${side}End - ${bytes}`;
    w.emit(`if (${outside}${misaligned}) grid.admit(t, ${low}, ${window}, ${site}, ${side === "write"});`);
    if (checks) w.emit(`grid.checker.${side}(t, ${region}, ${offset}, sites[${site}]);`);
  }
  if (reads && access.atomic) w.emit(`t.poll(${region}, ${site});`);
  body({ region, view: w.temp(`${region}.view`), offset });
  if (checks && writes) w.emit("if (grid.checker.suspect !== undefined) grid.checker.confirm();");
  if (bypass) w.emit("}");
}
