export type { AlgorithmOptions } from "./arguments.ts";
