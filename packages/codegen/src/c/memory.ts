/** Loads and stores of one vector register. Inactive lanes touch no memory. */
import type { LaneElement } from "@offload-ts/compiler/lanes";
import type { Prelude } from "./prelude.ts";
import { bitmask, lanesOf, maskType } from "./registers.ts";
import { bitsOf } from "./scalars.ts";

/** The address of an element. It is worked out in integers, since inactive lanes may lie outside the array. */
export function addressOf(_c: Prelude, array: string, index: string, offset: number): string {
  return `(void *)((u64)${array} + ((u64)${index} + ${offset}) * sizeof *${array})`;
}

/** Runs a statement for each active lane `l`; `whole` does the same at once for all of them. */
function active(c: Prelude, element: string, statement: string, whole: string): string {
  const all = 2 ** lanesOf(c, element) - 1;
  return `u32 left = ${bitmask(c, element, "m")};
  if (left == ${all}) { ${whole} }
  else for (; left; left &= left - 1) { int l = __builtin_ctz(left); ${statement} }`;
}

function forLanes(c: Prelude, element: string, map: (lane: number) => string): string[] {
  return Array.from({ length: lanesOf(c, element) }, (_, lane) => map(lane));
}

export function load(c: Prelude, element: LaneElement, address: string, mask: string | undefined): string {
  const bits = bitsOf(element);
  const copy = "__builtin_memcpy(&r, p, sizeof r);";
  let loaded: string;
  if (mask) {
    const some = (): string =>
      `vu${bits} r = {0}; ${active(c, element, `r[l] = ((const u${bits} *)p)[l];`, copy)} return r;`;
    loaded = c.call(`load_${bits}`, `vu${bits} (const void *p, ${maskType(element)} m)`, some, address, mask);
    loaded = `(v${element})${loaded}`;
  } else {
    const all = (): string => `v${element} r; ${copy} return r;`;
    loaded = c.call(`load_all_${element}`, `v${element} (const void *p)`, all, address);
  }
  return extend(c, element, loaded);
}

/** Two units of narrow elements, in lanes of 16 bits. */
export function loadNarrowed(c: Prelude, element: LaneElement, address: string): string {
  const type = bitsOf(element) === 8 ? `w${element}` : "wu16";
  const copy = (): string => `${type} r; __builtin_memcpy(&r, p, sizeof r); return r;`;
  const loaded = c.call(`load_${type}`, `${type} (const void *p)`, copy, address);
  const widen = (): string => "return __builtin_convertvector(a, wu16);";
  return type === "wu16" ? loaded : c.call(`widen_${element}`, `wu16 (${type} a)`, widen, loaded);
}

export function storeNarrowed(c: Prelude, element: LaneElement, address: string, value: string): string {
  const type = `wu${bitsOf(element)}`;
  const narrow = (): string => "return __builtin_convertvector(a, wu8);";
  const stored = type === "wu16" ? value : c.call("narrow_wu16", "wu8 (wu16 a)", narrow, value);
  const copy = (): string => "__builtin_memcpy(p, &a, sizeof a);";
  return c.call(`store_${type}`, `void (void *p, ${type} a)`, copy, address, stored);
}

/** An unmasked scatter to every fourth byte, as one channel of an image is. */
export function storeQuarters(c: Prelude, array: string, indices: string, value: string): string {
  const body = (): string => forLanes(c, "u8", (lane) => `((u8 *)p)[${4 * lane}] = a[${lane}];`).join(" ");
  return c.call("store_quarters", "void (void *p, vi32 a)", body, `${array} + ${indices}[0]`, value);
}

/** Brings narrow elements to 32 bits. */
export function extend(c: Prelude, element: LaneElement, loaded: string): string {
  if (bitsOf(element) >= 32) return loaded;
  const body = (): string => "return __builtin_convertvector(a, vi32);";
  return c.call(`extend_${element}`, `vi32 (v${element} a)`, body, loaded);
}

/** Stores around the caches, if the address allows. */
export function stream(c: Prelude, address: string, value: string): string {
  const copy = (): string => "__builtin_memcpy(p, &a, sizeof a);";
  const aligned = (): string => c.call("store_streaming", "void (void *p, vi64 a)", copy, "p", "a");
  const body = (): string => `if ((u64)p % sizeof a) ${copy()} else ${aligned()};`;
  return c.call("stream", "void (void *p, vi64 a)", body, address, `(vi64)${value}`);
}

export function store(
  c: Prelude,
  element: LaneElement,
  address: string,
  value: string,
  mask: string | undefined,
): string {
  const bits = bitsOf(element);
  const copy = "__builtin_memcpy(p, &a, sizeof a);";
  const stored = bits < 32 ? truncate(c, bits, `(vi32)${value}`) : value;
  if (!mask) {
    const type = bits < 32 ? `u${bits}` : element;
    return c.call(`store_all_${type}`, `void (void *p, v${type} a)`, () => copy, address, stored);
  }
  const some = (): string => active(c, element, `((u${bits} *)p)[l] = a[l];`, copy);
  const signature = `void (void *p, vu${bits} a, ${maskType(element)} m)`;
  return c.call(`store_${bits}`, signature, some, address, `(vu${bits})${stored}`, mask);
}

export function truncate(c: Prelude, bits: number, value: string): string {
  // gcc narrows lane by lane unless each step only halves the size.
  const halved = "__builtin_convertvector(a, vu16)";
  const body = (): string => `return ${bits === 16 ? halved : `__builtin_convertvector(${halved}, vu8)`};`;
  return c.call(`truncate_${bits}`, `vu${bits} (vi32 a)`, body, value);
}

function indexType(_c: Prelude, element: string): string {
  return bitsOf(element) === 64 ? "hi32" : "vi32";
}

export function gather(c: Prelude, element: LaneElement, array: string, indices: string, mask: string): string {
  const bits = bitsOf(element);
  const [read, result] = bits < 32 ? [element, "vi32"] : [`u${bits}`, `vu${bits}`];
  const body = (): string => {
    const whole = `r = (${result}){${forLanes(c, element, (lane) => `from[at[${lane}]]`).join(", ")}};`;
    return `const ${read} *from = p; ${result} r = {0}; ${active(c, element, "r[l] = from[at[l]];", whole)} return r;`;
  };
  const signature = `${result} (const void *p, ${indexType(c, element)} at, ${maskType(element)} m)`;
  const gathered = c.call(`gather_${read}`, signature, body, array, indices, mask);
  return bits < 32 ? gathered : `(v${element})${gathered}`;
}

export function scatter(
  c: Prelude,
  element: LaneElement,
  array: string,
  indices: string,
  value: string,
  mask: string,
): string {
  const bits = bitsOf(element);
  const type = `vu${Math.max(bits, 32)}`;
  const whole = forLanes(c, element, (lane) => `to[at[${lane}]] = a[${lane}];`).join(" ");
  const body = (): string => `u${bits} *to = p; ${active(c, element, "to[at[l]] = a[l];", whole)}`;
  const signature = `void (void *p, ${indexType(c, element)} at, ${type} a, ${maskType(element)} m)`;
  return c.call(`scatter_${bits}`, signature, body, array, indices, `(${type})${value}`, mask);
}
