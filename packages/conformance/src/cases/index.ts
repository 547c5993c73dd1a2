import type { Topic } from "../harness/case.ts";
import { shapes } from "./data/shapes.ts";
import { stridedCopies } from "./data/strided-copies.ts";
import { structs } from "./data/structs.ts";
import { LANGUAGE_TOPICS } from "./language/index.ts";
import { launchArguments } from "./runtime/arguments.ts";
import { callers } from "./runtime/callers.ts";
import { compileErrors } from "./runtime/compile-errors.ts";
import { failures } from "./runtime/failures.ts";
import { graphs } from "./runtime/graphs.ts";
import { images } from "./runtime/images.ts";
import { into } from "./runtime/into.ts";
import { largeLaunches } from "./runtime/large-launches.ts";
import { mapping } from "./runtime/mapping.ts";
import { deviceMemory } from "./runtime/memory.ts";
import { oneAnswer } from "./runtime/one-answer.ts";
import { queues } from "./runtime/queues.ts";
import { ranges } from "./runtime/ranges.ts";
import { residentData } from "./runtime/resident-data.ts";
import { schedules } from "./runtime/schedules.ts";

const RUNTIME_TOPICS: readonly Topic[] = [
  ranges,
  largeLaunches,
  schedules,
  launchArguments,
  compileErrors,
  deviceMemory,
  mapping,
  residentData,
  oneAnswer,
  queues,
  failures,
  callers,
  into,
  graphs,
  images,
];

export const TOPICS: readonly Topic[] = [...RUNTIME_TOPICS, ...LANGUAGE_TOPICS, shapes, structs, stridedCopies];
