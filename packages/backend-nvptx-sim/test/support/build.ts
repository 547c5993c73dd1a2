import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";

const NVCC = ["nvcc", "-ptx", "-arch=sm_90"];
const CLANG = [
  "clang-19",
  "-S",
  "-x",
  "cuda",
  "--cuda-device-only",
  "--cuda-gpu-arch=sm_80",
  "-nocudainc",
  "-nocudalib",
];
const CLANG_PTX = ["-Xclang", "-target-feature", "-Xclang", "+ptx78", "-Wno-unknown-cuda-version"];

/** clang builds only the sources that need none of CUDA's headers. */
export const BUILDS = {
  "nvcc -O3": { command: [...NVCC, "-O3", "-lineinfo"], sources: ["parallel", "language", "library", "groups"] },
  "nvcc -G": { command: [...NVCC, "-G"], sources: ["parallel", "language", "library"] },
  "clang -O3": { command: [...CLANG, ...CLANG_PTX, "-O3"], sources: ["parallel", "language"] },
  "clang -O0": { command: [...CLANG, ...CLANG_PTX, "-O0", "-g"], sources: ["parallel", "language"] },
};

export function digest(data) {
  return createHash("sha256").update(data).digest("hex").slice(0, 12);
}

/** The PTX of a file in test/kernels. It is kept in node_modules/.cache of the package, which is the working folder. */
export function ptxOf(source, build) {
  const [program, ...flags] = BUILDS[build].command;
  const path = join("test", "kernels", `${source}.cu`);
  const key = digest([build, ...flags, readFileSync(path), readFileSync(join("test", "kernels", "prelude.h"))].join());
  const folder = join("node_modules", ".cache", "ptx");
  const cached = join(folder, `${source}-${key}.ptx`);
  if (!existsSync(cached)) {
    mkdirSync(folder, { recursive: true });
    execFileSync(program, [...flags, path, "-o", `${cached}.${process.pid}`]);
    renameSync(`${cached}.${process.pid}`, cached);
  }
  return readFileSync(cached, "utf8");
}
