/** For the workspace's other packages, which are released with this one. Any of it may change. */
export {
  type Declaration,
  type DeferredKernel,
  type Equality,
  type FunctionKernel,
  type LaunchFacts,
  type LaunchFamily,
  MAX_EXTENT,
  MAX_WORK_ITEMS,
  type Output,
  type Passes,
  type ProgramDescription,
  type Site,
  type SitePart,
  type Variant,
  type WordType,
} from "./abi/program.ts";
export type { Offer, SchedulableProgram, Scheduled } from "./abi/schedules.ts";
export { spanOf } from "./api/device-array.ts";
export { type HostWork, runOnHost } from "./api/host-work.ts";
export { beforeRuntimes, createRuntimeFrom } from "./api/runtime.ts";
export { reinterpret, runSequence, type Sequence } from "./api/sequence.ts";
export { callerFiles } from "./call-stack.ts";
export { badArgument, checkChoice, checkCount, checkKeys, refuseOptions } from "./checks.ts";
export {
  declarationOf,
  isFlat,
  ownAliasesOf,
  PARAM_TYPES_TEXT,
  paramsOf,
  positionsOf,
  scalarsOfShaped,
} from "./data/declarations.ts";
export { Scalarisation } from "./data/scalarise.ts";
export { hasDistinctElements, isShaped, readShaped, type ShapedArray } from "./data/shaped.ts";
export type { StructArrayType, StructValue } from "./data/struct.ts";
export { type Field, layoutOf, type StructLayout } from "./data/struct-layout.ts";
export {
  arrayOfValues,
  elementBytes,
  elementTypeOf,
  isBigIntType,
  type NumberArray,
  type NumberType,
  type TypedArrays,
} from "./elements.ts";
export { nextTurn } from "./event-loop.ts";
export { fromHalfBits, HALF_FORMATS, type HalfType, isHalf, roundToHalf, toHalfBits } from "./halves.ts";
export {
  DEFINITION,
  type Extents,
  type Kernel,
  type LoopRange,
  type Params,
  type ParamType,
  type TeamRange,
} from "./kernel.ts";
export { guardableBytes } from "./memory/detach-guard.ts";
export { listed } from "./messages.ts";
export { importOptional, requireOptional, resolveOptional } from "./optional-packages.ts";
export { atOnce, inTurns, type Phases } from "./phases.ts";
export { checkAxes } from "./program/axes.ts";
export { programFrom } from "./program/description.ts";
export { checkDisjoint } from "./program/overlaps.ts";
export { PASS_PARAMS, PASS_SCALARS, SEED_PARAMS, suppliedParams } from "./program/supplied.ts";
export { LOW_BITS, partsOf } from "./program/totals.ts";
export type { Catalog } from "./registry/discover.ts";
