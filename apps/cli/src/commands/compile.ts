import { rename, rm, stat, writeFile } from "node:fs/promises";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import {
  type BundledImage,
  type BundledKernel,
  DEFINITION,
  type FunctionKernel,
  type Generated,
  type Variant,
  writeBundle,
} from "@offload-ts/core/plugin";
import { Command, InvalidArgumentError } from "commander";
import { OffloadError } from "offload-ts";
import { backendFor, labelOf, labelOfVariant } from "../backends.ts";
import { counted, examples, formatBytes, printJson, progress, withFile } from "../output.ts";

const TARGETS = "sm_70 or later, an AMD processor such as gfx90a, wgsl or wasm";

interface Options {
  readonly target: readonly string[];
  readonly output?: string;
  readonly emit?: boolean;
  readonly json?: boolean;
}

/** A kernel with its code for each target that can run it, one piece for each variant. */
interface Compiled {
  readonly exportName: string;
  readonly definition: FunctionKernel;
  readonly variants: readonly Variant[];
  readonly code: ReadonlyMap<string, readonly Generated[]>;
  readonly leftOut: readonly { readonly kernel: string; readonly target: string; readonly reason: string }[];
}

export function compileCommand(): Command {
  return new Command("compile")
    .description("compile a module's exported kernels ahead of time, into a bundle for loadBundle")
    .argument("<module>", "a file that Node can import; importing runs it")
    .requiredOption("-t, --target <targets>", `separated by commas: ${TARGETS}`, readTargets)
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
    .action((path: string, options: Options, command: Command) => {
      if (options.output === undefined && !options.emit) command.error("error: give -o <file>, --emit, or both");
      return compile(path, options).finally(() => progress(""));
    });
}

function readTargets(list: string, earlier: readonly string[] = []): string[] {
  const targets = list.split(",").map((target) => target.trim());
  const unknown = targets.find((target) => backendFor(target) === undefined);
  if (unknown !== undefined) throw new InvalidArgumentError(`"${unknown}" is no target. A target is ${TARGETS}.`);
  return [...new Set([...earlier, ...targets])];
}

async function compile(path: string, { target: targets, output, emit, json }: Options): Promise<void> {
  if (output !== undefined && resolve(output) === resolve(path)) {
    throw new OffloadError("ARGUMENT", `The bundle would replace its own source, ${path}. Give -o another file.`);
  }
  const kernels: Compiled[] = [];
  for (const [exportName, definition] of await importKernels(path)) {
    kernels.push(await generate(exportName, definition, targets));
  }
  const leftOut = kernels.flatMap((kernel) => kernel.leftOut);
  progress("");
  for (const { kernel, target, reason } of leftOut) console.error(`offload: ${kernel} has no ${target}: ${reason}`);
  const stranded = kernels.find(({ code }) => code.size === 0);
  if (stranded !== undefined) {
    throw new OffloadError("UNSUPPORTED", `No target can run ${stranded.exportName}. Add one that can, such as wasm.`);
  }

  const bytes = output === undefined ? undefined : await save(output, await link(kernels));
  const code = emit ? kernels.flatMap(listingsOf) : undefined;
  if (json)
    return printJson({ output, bytes, kernels: kernels.map(({ exportName }) => exportName), targets, leftOut, code });
  for (const { kernel, target, variant, text } of code ?? []) {
    console.log(`// ${kernel}, ${target}, ${variant}\n${text ?? "// Binary code, which has no listing.\n"}`);
  }
  if (bytes === undefined) return;
  const summary = `${output}: ${counted(kernels.length, "kernel")} for ${targets.join(", ")}, ${formatBytes(bytes)}`;
  (emit ? console.error : console.log)(summary);
}

async function importKernels(path: string): Promise<[string, FunctionKernel][]> {
  await withFile(`read ${path}`, () => stat(path));
  let module: Record<string, unknown>;
  try {
    module = await import(pathToFileURL(path).href);
  } catch (cause) {
    if (cause instanceof OffloadError) throw cause;
    const needsTypes = (cause as NodeJS.ErrnoException | undefined)?.code === "ERR_UNKNOWN_FILE_EXTENSION";
    const advice = needsTypes ? " Build it to JavaScript first; Node imports TypeScript from version 22.18." : "";
    throw new OffloadError("ARGUMENT", `${path} could not be imported (${cause}).${advice}`, { cause });
  }
  const definitionOf = (value: unknown): FunctionKernel | undefined => Object(value)[DEFINITION];
  // CommonJS exports arrive as the default.
  const exported = { ...(definitionOf(module.default) ? {} : Object(module.default)), ...module };
  const kernels = Object.entries(exported).flatMap(([name, value]): [string, FunctionKernel][] => {
    const definition = definitionOf(value);
    if (definition?.variants !== undefined) return [[name, definition]];
    if (definition !== undefined) console.error(`offload: ${name} is left out, since it is already compiled`);
    return [];
  });
  if (kernels.length > 0) return kernels;
  throw new OffloadError("ARGUMENT", `${path} exports no kernel. Write, for one: export const saxpy = kernel(...)`);
}

async function generate(exportName: string, definition: FunctionKernel, targets: readonly string[]): Promise<Compiled> {
  const variants = definition.variants!();
  const code = new Map<string, Generated[]>();
  const leftOut: Compiled["leftOut"][number][] = [];
  for (const target of targets) {
    progress(`Compiling ${exportName} for ${target}`);
    const { compileFor } = await backendFor(target)!.tools();
    try {
      code.set(
        target,
        variants.map((variant) => compileFor(variant, target)),
      );
    } catch (error) {
      if (!(error instanceof OffloadError && error.code === "UNSUPPORTED")) throw error;
      leftOut.push({ kernel: exportName, target, reason: error.message });
    }
  }
  return { exportName, definition, variants, code, leftOut };
}

function listingsOf({ exportName, variants, code }: Compiled): Record<string, string | undefined>[] {
  return [...code].flatMap(([target, pieces]) =>
    pieces.map(({ text }, at) => ({ kernel: exportName, target, variant: labelOfVariant(variants[at]!), text })),
  );
}

async function link(kernels: readonly Compiled[]): Promise<Uint8Array> {
  const host = { cacheDir: process.env.OFFLOAD_CACHE_DIR || undefined, debug: undefined };
  const bundled: BundledKernel[] = [];
  for (const { exportName, definition, variants, code } of kernels) {
    // Targets that share their code, as sm_80 and sm_90 do, are stored once.
    const images = variants.map(() => new Map<string, BundledImage>());
    for (const [target, pieces] of code) {
      progress(`Building ${exportName} for ${target} (kernel ${bundled.length + 1} of ${kernels.length})`);
      const built = await Promise.all(pieces.map((piece) => piece.build(host)));
      for (const [at, image] of built.entries()) images[at]!.set(labelOf(image), image);
    }
    const { name, params, threads } = definition;
    const stored = variants.map((variant, at) => ({ ...variant, images: [...images[at]!.values()] }));
    bundled.push({ exportName, name, params, threads, variants: stored });
  }
  progress("");
  return writeBundle(bundled);
}

/** A failure leaves an earlier bundle as it was. A device or a pipe cannot be replaced, so it is written to. */
function save(path: string, bundle: Uint8Array): Promise<number> {
  return withFile(`write ${path}`, async () => {
    const existing = await stat(path).catch(() => undefined);
    if (existing?.isFile() === false) return writeFile(path, bundle).then(() => bundle.length);
    const draft = `${path}.${process.pid}.tmp`;
    try {
      await writeFile(draft, bundle);
      await rename(draft, path);
    } finally {
      await rm(draft, { force: true });
    }
    return bundle.length;
  });
}
