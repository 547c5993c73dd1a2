import type { Device } from "@offload-ts/core";
import { test, topic } from "../../harness/case.ts";
import { everyElement, ok, refuses, same, word } from "../../harness/check.ts";
import { i32s } from "../../harness/data.ts";
import { compiler } from "../../harness/needs.ts";
import { untypedKernel, untypedRun } from "../../harness/trial.ts";

/** These cases are about a body's text, so they spell it out where no build tool will change it. */
function fromText(statements: string, options: { threads?: number[]; name?: string } = {}): object {
  const body = new Function(
    "{ x }",
    options.threads ? "{ thread, shared, barrier, teamReduce, subgroup }" : "{ i }",
    statements,
  );
  return untypedKernel({ x: "i32[]" }, body, options);
}

async function refusesToCompile(device: Device, statements: string, ...mentions: (string | RegExp)[]): Promise<void> {
  const inTeams = /barrier|shared|teamReduce|subgroup/.test(statements);
  const x = i32s(8);
  const launch = () =>
    untypedRun(device, fromText(statements, inTeams ? { threads: [8] } : {}), inTeams ? { teams: [1] } : 8, { x });
  await refuses(launch, "COMPILE", ...mentions);
  everyElement(x, 0, "x");
}

export const compileErrors = topic(
  "error messages",
  [compiler],
  [
    test("an unlisted name shows the line to add, and a code frame", ({ device }) =>
      refusesToCompile(device, "x[i] = 1;\nx[i] += gain * 2;", /uses: \(\) => \[gain\]/, "x[i] += gain * 2;", "^")),

    test("a body that only returns a value suggests `reduce`, and one with an effect may return anything", async (t) => {
      await refusesToCompile(t.device, "return x[i] * 2;", "only returns", "reduce");
      await refusesToCompile(t.device, "const own = new Int32Array(1); if (i > 2) return own[0]++;", "reduce");
      const x = i32s(8);
      await untypedRun(t.device, fromText("return x[i]++;"), 8, { x });
      everyElement(x, 1, "x");
    }),

    test("a write to an outer variable suggests `reduce`", async ({ device }) => {
      await refusesToCompile(device, "hits += 1;", word("hits"), "reduce");
      const [body, uses] = new Function("let hits = 0; return [() => { hits += 1; }, () => [hits]];")();
      await refuses(
        () => untypedRun(device, untypedKernel({}, body, { uses }), 1, {}),
        "COMPILE",
        word("hits"),
        "reduce",
      );
    }),

    test("what the language leaves out is refused", async ({ device }) => {
      await refusesToCompile(device, "const f = (n) => (n < 2 ? 1 : n * f(n - 1)); x[i] = f(x[i]);", /recurs/i);
      await refusesToCompile(device, 'const text = "a" + x[i]; x[i] = text.length;', /string/i);
      await refusesToCompile(device, "const own = new Float32Array(x[i]); x[i] = own.length;", /constant/);
      await refusesToCompile(device, "const list = [1]; if (x[i]) list.push(i); x[i] = list[0];", "grows");
      await refusesToCompile(device, "try { x[i] = 1; } catch { x[i] = 2; }", "try");
      await refusesToCompile(device, "x[i] = new Map().size;", "Map");
    }),

    test("a barrier that only some of a team might reach is refused", async ({ device }) => {
      for (const statements of [
        "if (thread.x < 4) barrier();",
        "if (thread.x === x[0] + 1) return; barrier();",
        "for (let k = 0; k < thread.x; k++) barrier();",
        "for (let k = 0; k < 4; k++) { if (x[thread.x] > k) break; barrier(); }",
        "let n = 1; if (thread.x & 1) n = 2; while (n--) barrier();",
        "const wait = () => barrier(); thread.x > 0 && wait();",
      ]) {
        await refusesToCompile(device, statements, "barrier");
      }
    }),

    test("so is a team or subgroup operation, and one with an unknown operator", async ({ device }) => {
      await refusesToCompile(device, 'if (thread.x < 4) x[thread.x] = teamReduce("+", 1);', "Only some threads");
      await refusesToCompile(device, "x[thread.x] = thread.x && subgroup.shuffle(thread.x, 0);", "Only some threads");
      await refusesToCompile(device, 'x[thread.x] = teamReduce("-", 1);', "teamReduce", '"min"');
    }),

    test("a bound or native function is refused", async ({ device }) => {
      const bound = ((): void => {}).bind(undefined);
      await refuses(() => untypedRun(device, untypedKernel({}, bound), 1, {}), ["COMPILE", "ARGUMENT"], /bound/);
    }),

    test("a failed build is reported on every launch, and nothing is written", async ({ device }) => {
      const [bad, x] = [fromText("x[i] = 1; x[i] = missing;"), i32s(4)];
      for (let launch = 0; launch < 3; launch++)
        await refuses(() => untypedRun(device, bad, 4, { x }), "COMPILE", "missing");
      everyElement(x, 0, "x");
    }),

    test("BOUNDS names the kernel and shows the place in the source", async ({ device }) => {
      const faulty = fromText("const first = x[0];\nconst second = x[first + 3];\nx[0] = second;", {
        name: "lookAhead",
      });
      const mentions = ["lookAhead", word("x"), word(7), "x[first + 3]"];
      await refuses(() => untypedRun(device, faulty, 1, { x: i32s([4, 0]) }), "BOUNDS", ...mentions);
    }),

    test("a kernel's name is its option, its body's, or its place of definition", async () => {
      const nameOf = (body: unknown, options?: object): unknown =>
        Reflect.get(untypedKernel({}, body, options), "name");
      const named = new Function("return function smooth() {}")();
      same([nameOf(named, { name: "blur" }), nameOf(named)], ["blur", "smooth"]);
      const place = nameOf(() => {});
      ok(/:\d+/.test(String(place)), `a file and a line, not ${place}`);
    }),
  ],
);
