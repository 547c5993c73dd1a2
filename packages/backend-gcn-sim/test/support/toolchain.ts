import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { machine, tmpdir } from "node:os";
import { join } from "node:path";

export const TOOLS = ["clang-19", "ld.lld-19", "llvm-objdump-19"];
/** `LLVM_BIN` names the folder of another version's tools, as gfx950 needs. With clang 22, define `__AMDGCN_WAVEFRONT_SIZE__`. */
const tool = (name: string) => (process.env.LLVM_BIN ? join(process.env.LLVM_BIN, name) : `${name}-19`);

/** One processor of each family that clang 19 knows. */
export const PROCESSORS = ["gfx906", "gfx908", "gfx90a", "gfx942", "gfx1030", "gfx1100", "gfx1151", "gfx1201"];

export function inFolder(work) {
  const folder = mkdtempSync(join(tmpdir(), "gcn-sim-"));
  try {
    return work(folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

export function run(program, args, options = {}) {
  return execFileSync(program, args, { maxBuffer: 2 ** 30, ...options });
}

/** AMD's device libraries: Debian's, unless `DEVICE_LIBRARIES` names another folder. */
export const DEVICE_LIBRARIES = process.env.DEVICE_LIBRARIES ?? `/usr/lib/${machine()}-linux-gnu/amdgcn/bitcode`;
export const WITH_LIBRARIES = `--rocm-device-lib-path=${DEVICE_LIBRARIES}`;

/** `name` ends in .c, .cl, .hip or .s. */
export function compile(name, source, target, flags = []) {
  const forHip = ["--cuda-device-only", "--no-gpu-bundle-output", "-nogpuinc", `--offload-arch=${target}`];
  const forOthers = ["--target=amdgcn-amd-amdhsa", `-mcpu=${target}`];
  return inFolder((cwd) => {
    writeFileSync(join(cwd, name), source);
    const language = name.endsWith(".hip") ? forHip : forOthers;
    run(
      tool("clang"),
      [
        ...language,
        ...(name.endsWith(".s") || flags.includes(WITH_LIBRARIES) ? [] : ["-nogpulib", "-fno-crash-diagnostics"]),
        ...flags,
        name,
        "-o",
        "out",
      ],
      { cwd },
    );
    return new Uint8Array(readFileSync(join(cwd, "out")));
  });
}

/** Each instruction's address, size and text. */
export function disassemble(image, width) {
  const listing = inFolder((cwd) => {
    writeFileSync(join(cwd, "image"), image);
    return run(tool("llvm-objdump"), ["-d", `--mattr=+wavefrontsize${width}`, "image"], { cwd, encoding: "utf8" });
  });
  return [...listing.matchAll(/^\t(.*?)\s*\/\/ ([0-9A-F]+):((?: [0-9A-F]{8})+)/gm)].map(([, text, address, words]) => ({
    address: Number.parseInt(address, 16),
    bytes: (words.length / 9) * 4,
    text,
  }));
}

export function source(path) {
  return readFileSync(new URL(`../${path}`, import.meta.url), "utf8");
}

/** The width of the wavefronts that a processor and clang's flags give. */
export function widthOf(build) {
  return build.startsWith("gfx9") || build.includes("-mwavefrontsize64") ? 64 : 32;
}
