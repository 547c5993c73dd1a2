import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";

export const ENTRY = new URL("../dist/index.js", import.meta.url).href;

export const PRELUDE = `
  import { createRuntime, kernel } from ${JSON.stringify(ENTRY)};
  const add = kernel({ x: "f32[]", by: "f32" }, ({ x, by }, { i }) => { x[i] += by; }, { name: "add" });
  const spin = kernel({ x: "i32[]", n: "i32" }, ({ x, n }, { i }) => {
    for (let k = 0; k < n; k++) x[i] = Math.imul(x[i], 3) ^ k;
  });
  const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
`;

/** Runs a program that uses the built package. One that hangs is ended, and then has a `signal`. */
export function runNode(args, { env, timeout = 60_000, cwd = fileURLToPath(new URL("..", import.meta.url)) } = {}) {
  return new Promise((resolve) => {
    const options = { cwd, env: { ...process.env, ...env }, timeout, killSignal: "SIGKILL" };
    execFile(process.execPath, args, options, (error, stdout, stderr) => {
      resolve({ status: error?.signal ?? error?.code ?? 0, stdout: stdout.trim(), stderr });
    });
  });
}

export function runProgram(source, options) {
  return runNode(["--expose-gc", "--input-type=module", "--eval", PRELUDE + source], options);
}
