/** By `EF_AMDGPU_MACH`, the low byte of a code object's `e_flags`. */
export const AMD_PROCESSORS: Readonly<Record<number, string>> = {
  32: "gfx600",
  33: "gfx601",
  34: "gfx700",
  35: "gfx701",
  36: "gfx702",
  37: "gfx703",
  38: "gfx704",
  40: "gfx801",
  41: "gfx802",
  42: "gfx803",
  43: "gfx810",
  44: "gfx900",
  45: "gfx902",
  46: "gfx904",
  47: "gfx906",
  48: "gfx908",
  49: "gfx909",
  50: "gfx90c",
  51: "gfx1010",
  52: "gfx1011",
  53: "gfx1012",
  54: "gfx1030",
  55: "gfx1031",
  56: "gfx1032",
  57: "gfx1033",
  58: "gfx602",
  59: "gfx705",
  60: "gfx805",
  61: "gfx1035",
  62: "gfx1034",
  63: "gfx90a",
  64: "gfx940",
  65: "gfx1100",
  66: "gfx1013",
  67: "gfx1150",
  68: "gfx1103",
  69: "gfx1036",
  70: "gfx1101",
  71: "gfx1102",
  72: "gfx1200",
  74: "gfx1151",
  75: "gfx941",
  76: "gfx942",
  78: "gfx1201",
  79: "gfx950",
  81: "gfx9-generic",
  82: "gfx10-1-generic",
  83: "gfx10-3-generic",
  84: "gfx11-generic",
  85: "gfx1152",
  88: "gfx1153",
  89: "gfx12-generic",
  95: "gfx9-4-generic",
};

/** From version 4 on, a feature has two bits: unsupported, any, off, on. Only the last two are part of a target ID. */
function feature(name: string, bits: number): string {
  return bits & 2 ? `:${name}${bits & 1 ? "+" : "-"}` : "";
}

/** A target ID as clang spells it, such as "gfx90a:sramecc+:xnack-". */
export function amdTarget(flags: number, codeObjectVersion: number): string {
  const processor = AMD_PROCESSORS[flags & 0xff] ?? `the unknown processor 0x${(flags & 0xff).toString(16)}`;
  return codeObjectVersion < 4 ? processor : processor + feature("sramecc", flags >> 10) + feature("xnack", flags >> 8);
}
