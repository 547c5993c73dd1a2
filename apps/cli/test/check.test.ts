import { expect, it } from "vitest";
import { offload } from "./offload.ts";

/** Checks a program that has `device`, and the arrays `x` and `y`. */
function check(statements, flags = []) {
  const program = `import { createRuntime, kernel } from "offload-ts";
    const device = (await createRuntime()).device();
    const [x, y] = [new Int32Array(64), new Int32Array(64)];
    const copy = kernel({ x: "i32[]", y: "i32[]" }, ({ x, y }, { i }) => { y[i] = x[i]; }, { name: "copy" });
    const total = kernel({ x: "i32[]", y: "i32[]" }, ({ x, y }, { i }) => { y[x[i]] = i; }, { name: "total" });
    ${statements}`;
  return offload(["check", ...flags, "--", process.execPath, "--input-type=module", "--eval", program]);
}

it("passes a correct program's output through, and exits with 0", () => {
  expect(check("await device.run(copy, 64, { x, y }); console.log(device.id);")).toEqual({
    status: 0,
    stdout: "nvptx-sim:0\noffload check: no findings in 1 kernel.\n",
    stderr: "",
  });
});

it("shows a finding once, though the program meets it again and swallows the errors", () => {
  const { status, stdout } = check("for (const _ of [1, 2, 3]) await device.run(total, 64, { x, y }).catch(() => {});");
  expect(status).toBe(1);
  for (const words of [
    "race (3 times)",
    "In kernel total, two threads race on y[0]",
    "y[x[i]] = i;",
    "1 finding in 1",
  ]) {
    expect(stdout).toContain(words);
  }
});

it("finds a mapping that is still open at the end, and gives JSON", () => {
  const { status, stdout, stderr } = check(
    'await device.enter({ to: [x] }); await device.run(copy, 64, { x, y }); console.log("done");',
    ["--json"],
  );
  expect([status, stderr]).toEqual([1, "done\n"]);
  expect(JSON.parse(stdout)).toMatchObject({ status: 0, kernels: ["copy"], findings: [{ kind: "leak", array: "x" }] });
});

it("turns on only the checkers that are named", () => {
  expect(check("await device.run(total, 64, { x, y });", ["--only", "stale", "leak"]).status).toBe(0);
  expect(check("", ["--only", "races"])).toMatchObject({ status: 2, stderr: expect.stringContaining("race, unin") });
});

it("does not pass a program that fails, that launches nothing, or that cannot start", () => {
  expect(check("await device.run(copy, 64, { x, y }); process.exitCode = 3;")).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("exit code 3"),
  });
  expect(check("")).toMatchObject({ status: 1, stdout: expect.stringContaining("nothing was checked") });
  expect(offload(["check", "no-such-program"])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("no-such-program"),
  });
});
