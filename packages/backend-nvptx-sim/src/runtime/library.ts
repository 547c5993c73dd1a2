import { UNMAPPED } from "@offload-ts/sim";
import * as float from "@offload-ts/sim/float";
import * as bitOperations from "./bit-operations.ts";
import { COLLECTIVES } from "./collectives.ts";
import * as numbers from "./numbers.ts";

const TF32: float.Format = { ...float.F32, precision: 11, largest: (2 - 1 / 1024) * float.powerOfTwo(127) };

/** What translated code calls `lib`. */
export const LIBRARY = { ...float, ...bitOperations, ...numbers, TF32, COLLECTIVES, UNMAPPED };

export type Library = typeof LIBRARY;
