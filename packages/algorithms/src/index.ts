export type { AlgorithmOptions } from "./arguments.ts";
export { compact } from "./compact.ts";
export { type FftOptions, fft } from "./fft/index.ts";
export { matmul } from "./matmul.ts";
export { type ScanOptions, scan } from "./scan/index.ts";
export { type SortOptions, sort } from "./sort/index.ts";
export { type TopK, type TopKOptions, topK } from "./top-k.ts";
