const PREFIXES = {
  sop2: "s_",
  sopk: "s_",
  sop1: "s_",
  sopc: "s_",
  sopp: "s_",
  smem: "s_",
  vop2: "v_",
  vop1: "v_",
  vopc: "v_",
  vop3: "v_",
  vop3p: "v_",
  vopd: "v_dual_",
  ds: "ds_",
  flat: "flat_",
  global: "global_",
  scratch: "scratch_",
  mubuf: "buffer_",
} as const;

export type Encoding = keyof typeof PREFIXES;

/**
 * Each encoding's mnemonics as LLVM spells them, less their prefix, in the order of their opcodes. `n:` before one
 * gives its opcode, and `-` leaves an opcode unused. `vop3` omits the long forms of `vop1`, `vop2` and `vopc`.
 */
export type OpcodeLists = Partial<Record<Encoding, string>>;

export type OpcodeTable = Record<Encoding, readonly (string | undefined)[]>;

/** Later lists change what earlier ones say. */
export function opcodeTable(layers: readonly OpcodeLists[]): OpcodeTable {
  const entries = Object.entries(PREFIXES).map(([encoding, prefix]) => {
    const names: (string | undefined)[] = [];
    for (const layer of layers) {
      let opcode = 0;
      for (const [, stated, name] of (layer[encoding as Encoding] ?? "").matchAll(/(?:(\d+):)?(\S+)/g)) {
        if (stated !== undefined) opcode = Number(stated);
        names[opcode++] = name === "-" ? undefined : prefix + name;
      }
    }
    return [encoding, names];
  });
  return Object.fromEntries(entries);
}
