import {
  type CodeObject,
  type ElfSymbol,
  RELOCATION,
  STATUS,
  SYMBOL_BINDING,
  SYMBOL_SECTION,
} from "@offload-ts/backend-gcn/driver";
import { fail } from "../driver/statuses.ts";

/** The terms of the formulas in LLVM's description of the relocations. */
interface Terms {
  /** The symbol's address with the addend. */
  readonly target: bigint;
  /** The address of the symbol's entry in the global offset table, with the addend. */
  readonly entry: bigint;
  /** The address that the object is loaded at, with the addend. */
  readonly base: bigint;
  readonly place: bigint;
}

type Formula = readonly [bits: 16 | 32 | 64, value: (terms: Terms) => bigint, check?: "signed" | "unsigned"];

const FORMULAS: Readonly<Record<number, Formula>> = {
  [RELOCATION.ABS32_LO]: [32, ({ target }) => target],
  [RELOCATION.ABS32_HI]: [32, ({ target }) => target >> 32n],
  [RELOCATION.ABS32]: [32, ({ target }) => target, "unsigned"],
  [RELOCATION.ABS64]: [64, ({ target }) => target],
  [RELOCATION.REL16]: [16, ({ target, place }) => (target - place - 4n) / 4n, "signed"],
  [RELOCATION.REL32]: [32, ({ target, place }) => target - place, "signed"],
  [RELOCATION.REL32_LO]: [32, ({ target, place }) => target - place],
  [RELOCATION.REL32_HI]: [32, ({ target, place }) => (target - place) >> 32n],
  [RELOCATION.REL64]: [64, ({ target, place }) => target - place],
  [RELOCATION.GOTPCREL]: [32, ({ entry, place }) => entry - place, "signed"],
  [RELOCATION.GOTPCREL32_LO]: [32, ({ entry, place }) => entry - place],
  [RELOCATION.GOTPCREL32_HI]: [32, ({ entry, place }) => (entry - place) >> 32n],
  [RELOCATION.RELATIVE64]: [64, ({ base }) => base],
};

const THROUGH_TABLE: readonly number[] = [RELOCATION.GOTPCREL, RELOCATION.GOTPCREL32_LO, RELOCATION.GOTPCREL32_HI];
const ENTRY_BYTES = 8;

/** Where the loader's own global offset table has each symbol, and the bytes that the object takes with that table. */
export interface Layout {
  readonly entries: ReadonlyMap<ElfSymbol | undefined, number>;
  readonly bytes: number;
}

export function layOut({ relocations, loadedBytes }: CodeObject): Layout {
  const symbols = new Set(relocations.filter(({ type }) => THROUGH_TABLE.includes(type)).map(({ symbol }) => symbol));
  const start = Math.ceil(loadedBytes / ENTRY_BYTES) * ENTRY_BYTES;
  const entries = new Map([...symbols].map((symbol, index) => [symbol, start + index * ENTRY_BYTES]));
  return { entries, bytes: start + symbols.size * ENTRY_BYTES };
}

function addressOf(symbol: ElfSymbol | undefined, base: number): bigint {
  if (symbol === undefined) return 0n;
  if (symbol.section === SYMBOL_SECTION.ABSOLUTE) return BigInt(symbol.value);
  if (symbol.section !== SYMBOL_SECTION.UNDEFINED) return BigInt(base) + BigInt(symbol.value);
  if (symbol.binding === SYMBOL_BINDING.WEAK) return 0n;
  return fail(STATUS.VARIABLE_UNDEFINED, `the code object uses ${JSON.stringify(symbol.name)}, which nothing defines`);
}

/** `image` is the loaded object, at the address `base`. */
export function relocate({ relocations }: CodeObject, { entries }: Layout, image: DataView, base: number): void {
  for (const [symbol, offset] of entries) image.setBigUint64(offset, addressOf(symbol, base), true);
  for (const { type, address, symbol, addend } of relocations) {
    if (type === RELOCATION.NONE) continue;
    const [bits, formula, check] = FORMULAS[type]!;
    const value = formula({
      target: addressOf(symbol, base) + addend,
      entry: BigInt(base + (entries.get(symbol) ?? 0)) + addend,
      base: BigInt(base) + addend,
      place: BigInt(base + address),
    });
    if (check !== undefined && value !== (check === "signed" ? BigInt.asIntN : BigInt.asUintN)(bits, value)) {
      fail(
        STATUS.INVALID_CODE_OBJECT,
        `the value of the relocation at 0x${address.toString(16)} does not fit ${bits} bits`,
      );
    }
    const field = Number(BigInt.asUintN(32, value));
    if (bits === 64) image.setBigUint64(address, value, true);
    else if (bits === 32) image.setUint32(address, field, true);
    else image.setUint16(address, field, true);
  }
}
