import type { Topic } from "../../harness/case.ts";
import { aggregates } from "./aggregates.ts";
import { aliasing } from "./aliasing.ts";
import { arrayMethods } from "./array-methods.ts";
import { atomics } from "./atomics.ts";
import { bigInts } from "./bigints.ts";
import { bitCasts } from "./bit-casts.ts";
import { classes } from "./classes.ts";
import { collectives } from "./collectives.ts";
import { combiners } from "./combiners.ts";
import { contraction } from "./contraction.ts";
import { controlFlow } from "./control-flow.ts";
import { doubles } from "./doubles.ts";
import { elements } from "./elements.ts";
import { faults } from "./faults.ts";
import { functions } from "./functions.ts";
import { halfReals } from "./halves.ts";
import { logging } from "./logging.ts";
import { math } from "./math.ts";
import { meetings } from "./meetings.ts";
import { operators } from "./operators.ts";
import { outerNames } from "./outer-names.ts";
import { randomNumbers } from "./random-numbers.ts";
import { realNumbers } from "./real-numbers.ts";
import { reductions } from "./reductions.ts";
import { sums } from "./sums.ts";
import { teams } from "./teams.ts";
import { wholeNumbers } from "./whole-numbers.ts";

/** These must also pass after any build tool has rewritten them. */
export const LANGUAGE_TOPICS: readonly Topic[] = [
  controlFlow,
  operators,
  wholeNumbers,
  doubles,
  realNumbers,
  contraction,
  sums,
  math,
  randomNumbers,
  elements,
  halfReals,
  bigInts,
  functions,
  outerNames,
  aggregates,
  arrayMethods,
  classes,
  bitCasts,
  aliasing,
  reductions,
  combiners,
  teams,
  collectives,
  atomics,
  meetings,
  faults,
  logging,
];
