import type { Generate } from "@offload-ts/backend-kit";
import { Command } from "commander";
import { OffloadError } from "offload-ts";
import { generatorsFor, labelOfVariant, TARGETS } from "../backends.ts";
import { type Compiled, generate, link } from "../compile/build.ts";
import { importKernels } from "../compile/import-kernels.ts";
import { checkOutput, saveOutput } from "../files.ts";
import { counted, examples, formatBytes, printJson, progress } from "../output.ts";

interface Options {
  readonly target: readonly string[];
  readonly output?: string;
  readonly emit?: boolean;
  readonly json?: boolean;
}

export function compileCommand(): Command {
  return new Command("compile")
    .description("compile a module's exported kernels ahead of time, into a bundle for loadBundle")
    .argument("<module>", "JavaScript or TypeScript; it is imported, which runs it")
    .requiredOption(
      "-t, --target <targets>",
      `separated by commas: ${TARGETS}; or one from OFFLOAD_PLUGINS`,
      readTargets,
    )
    .option("-o, --output <file>", "where to write the bundle")
    .option("--emit", "print the generated code")
    .option("--json", "print one JSON object")
    .addHelpText(
      "after",
      examples(
        "offload compile kernels.js --target sm_80,gfx90a,wgsl,wasm -o app.offload",
        "offload compile kernels.js --target sm_80 --emit",
      ),
    )
    .action(async (path: string, options: Options, command: Command) => {
      if (options.output === undefined && !options.emit) command.error("error: give -o <file>, --emit, or both");
      const generators = await generatorsFor(options.target).catch((error: unknown) => {
        if (error instanceof OffloadError) command.error(`error: ${error.message}`);
        throw error;
      });
      await compile(path, generators, options).finally(() => progress(""));
    });
}

function readTargets(list: string, earlier: readonly string[] = []): string[] {
  return [...new Set([...earlier, ...list.split(",").map((target) => target.trim())])];
}

async function compile(
  path: string,
  generators: ReadonlyMap<string, Generate>,
  { target: targets, output, emit, json }: Options,
): Promise<void> {
  if (output !== undefined) await checkOutput(output, [path]);
  const kernels = [...(await importKernels(path))].map(([name, definition]) => generate(name, definition, generators));
  const leftOut = kernels.flatMap((kernel) => kernel.leftOut);
  progress("");
  for (const { kernel, target, reason } of leftOut) console.error(`offload: ${kernel} has no ${target}: ${reason}`);
  const stranded = kernels.find(({ code }) => code.size === 0);
  if (stranded !== undefined) {
    throw new OffloadError("UNSUPPORTED", `No target can run ${stranded.exportName}. Add one that can, such as wasm.`);
  }

  const bundle = output === undefined ? undefined : await link(kernels);
  if (bundle !== undefined) await saveOutput(output!, bundle);
  progress("");
  const code = emit ? kernels.flatMap(listingsOf) : undefined;
  if (json) {
    const names = kernels.map(({ exportName }) => exportName);
    return printJson({ output, bytes: bundle?.length, kernels: names, targets, leftOut, code });
  }
  for (const { kernel, target, variant, text } of code ?? []) {
    console.log(`// ${kernel}, ${target}, ${variant}\n${text ?? "// Binary code, which has no listing.\n"}`);
  }
  if (bundle === undefined) return;
  const contents = `${counted(kernels.length, "kernel")} for ${targets.join(", ")}`;
  (emit ? console.error : console.log)(`${output}: ${contents}, ${formatBytes(bundle.length)}`);
}

function listingsOf({ exportName, variants, code }: Compiled): Record<string, string | undefined>[] {
  return [...code].flatMap(([target, pieces]) =>
    pieces.map(({ text }, at) => ({ kernel: exportName, target, variant: labelOfVariant(variants[at]!), text })),
  );
}
