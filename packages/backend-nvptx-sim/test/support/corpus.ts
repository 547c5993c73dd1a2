/** How to launch each of the kernels in ../kernels. */
import { kernelFromImages } from "@offload-ts/core";
import { randomWords } from "./random.ts";

const BYTES = 64 * 1024;
const SQUARE = { teams: [3, 3], threads: [8, 8], n: 24 };
const FEW = { teams: [1], threads: [32], n: 32 };

/** `approximate` marks a kernel that uses approximate instructions, and says how far its results may be off. */
export const CORPUS = {
  parallel: {
    tree_sum: { input: "f32" },
    shuffle_sum: {},
    last_team_sum: {},
    arg_max: { input: "f64" },
    doubling_scan: { input: "f32", sharedBytes: 1024 },
    sweep_scan: {},
    chained_scan: { teams: [16], threads: [32] },
    compact_odd: {},
    bitonic_sort: { input: "f32" },
    radix_sort: {},
    insertion_sort: {},
    tiled_product: { input: "f32", ...SQUARE },
    double_product: { input: "f64", ...SQUARE },
    transpose: SQUARE,
    halo_filter: { input: "f32" },
    laplace_3d: { input: "f64", teams: [2, 2, 4], threads: [4, 4, 2], n: 8 },
    game_of_life: { teams: [1], threads: [16, 16] },
    histogram: {},
    spin_lock: {},
    lanes_in_turn: FEW,
  },
  language: {
    mix_64: {},
    divide_64: {},
    modular_power: {},
    product_128: {},
    narrow_integers: {},
    checksum: {},
    collatz: {},
    conversions: { input: "f64" },
    structures: { input: "f32" },
    vector_moves: {},
    recursion: {},
    function_table: {},
    virtual_calls: {},
    module_variables: {},
    generic_pointers: {},
    bytecode: {},
    irreducible_loop: {},
    barrier_in_call: {},
    mandelbrot: { input: "f32", ...FEW },
  },
  library: {
    single_trigonometry: { input: "f32" },
    single_exact: { input: "f32" },
    single_approximate: { input: "f32", ...FEW, approximate: { type: "f32", count: 256, ulps: 4 } },
    double_trigonometry: { input: "f64" },
    double_approximate: { input: "f64", ...FEW, approximate: { type: "f64", count: 192, ulps: 2 } },
    intervals: { input: "f64" },
    bit_intrinsics: {},
    half_precision: { input: "f32" },
    warp_functions: {},
    team_votes: {},
    grouped_count: {},
    all_atomics: {},
    named_barriers: { teams: [1], threads: [64] },
    long_addition: {},
    asynchronous_copy: {},
    linked_list: {},
    print_formats: { input: "f64", teams: [1], threads: [1], prints: true },
  },
  groups: {
    grid_rotation: { cooperative: true },
    wide_tiles: { teams: [2], threads: [256] },
    last_team_resets: {},
    staged_copies: {},
  },
};

/** Random bits, reals between -1 and 1, or what a function makes of the bits. */
function inputOf(kind) {
  const words = randomWords(1, BYTES / 4);
  if (typeof kind === "function") return kind(words);
  if (kind === "f32") return Float32Array.from(words, (word) => word / 2 ** 31 - 1);
  if (kind !== "f64") return words;
  return Float64Array.from(
    { length: BYTES / 8 },
    (_, at) => (words[2 * at] + words[2 * at + 1] / 2 ** 32) / 2 ** 31 - 1,
  );
}

/** Resolves to the bytes that it leaves. */
export async function runKernel(device, ptx, entry, launch) {
  const { input, teams = [4], threads = [128], n = 512, sharedBytes = 0, cooperative = false } = launch;
  const params = { in: "u8[]", out: "u8[]", n: "i32" };
  const kernel = kernelFromImages({ entry, params, access: { in: "read" }, images: [ptx] });
  const out = new Uint8Array(BYTES);
  await device.run(
    kernel,
    { teams, threads, sharedBytes, cooperative },
    { in: new Uint8Array(inputOf(input).buffer), out, n },
  );
  return out;
}
