import { UNMAPPED } from "@offload-ts/sim";
import * as float from "@offload-ts/sim/float";
import * as bitOperations from "./bit-operations.ts";
import { COLLECTIVES } from "./collectives.ts";
import { FRAGMENTS } from "./fragments.ts";
import * as mbarrier from "./mbarrier.ts";
import * as minifloats from "./minifloats.ts";
import * as numbers from "./numbers.ts";

const TF32: float.Format = { ...float.F32, precision: 11, largest: (2 - 1 / 1024) * float.powerOfTwo(127) };

/** An instruction that flushes its result first rounds it as if no number were subnormal. */
const FLUSHING = {
  F16: { ...float.F16, minExponent: -500 },
  BF16: { ...float.BF16, minExponent: -500 },
  F32: { ...float.F32, minExponent: -500 },
  F64: float.F64,
};

/** What translated code calls `lib`. */
export const LIBRARY = {
  ...float,
  ...bitOperations,
  ...numbers,
  ...minifloats,
  ...mbarrier,
  TF32,
  FLUSHING,
  COLLECTIVES,
  FRAGMENTS,
  UNMAPPED,
};

export type Library = typeof LIBRARY;
