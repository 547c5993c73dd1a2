import { readFile } from "node:fs/promises";
import type { EntrySummary, ImageSummary } from "@offload-ts/backend-kit";
import type { Image } from "@offload-ts/core/plugin";
import {
  type BundledKernel,
  declarationsOf,
  describeDeclaration,
  imageFor,
  isBundle,
  PackedImage,
  readBundle,
  readImages,
  UnknownImage,
} from "@offload-ts/core/tools";
import { Command } from "commander";
import { OffloadError, type Runtime } from "offload-ts";
import { labelOf, labelOfVariant, summarise } from "../backends.ts";
import { withFile } from "../files.ts";
import { counted, examples, formatBytes, indent, printable, printJson } from "../output.ts";
import { withRuntime } from "../runtime.ts";

type Resources = Omit<EntrySummary, "name" | "params">;

interface ImageReport extends Pick<Image, "format" | "target"> {
  readonly bytes: number;
}

interface DeviceReport {
  readonly id: string;
  readonly architecture: string;
  /** The image that it would take; null where none fits. */
  readonly takes: string | null;
  /** The CPU device to which its launches would go instead. */
  readonly fallback: string | null;
}

interface KernelReport {
  readonly name: string;
  readonly params: readonly string[];
  readonly threads: readonly number[] | undefined;
  readonly variants: readonly {
    readonly label: string;
    readonly canFault: boolean;
    readonly images: readonly (ImageReport & Resources)[];
  }[];
  readonly devices: readonly DeviceReport[];
}

type Report =
  | { readonly kind: "bundle"; readonly kernels: readonly KernelReport[] }
  | {
      readonly kind: "images";
      readonly images: readonly (ImageReport & ImageSummary)[];
      readonly devices: readonly DeviceReport[];
    };

export function inspectCommand(): Command {
  return new Command("inspect")
    .description("show the targets, kernels and resources of an image or a bundle, and which devices here can run it")
    .argument("<file>", "a bundle, PTX, a cubin, a fat binary, an AMD code object, a clang offload bundle, or WGSL")
    .option("--json", "print one JSON object")
    .addHelpText(
      "after",
      examples("offload inspect app.offload", "OFFLOAD_DEVICE=nvptx-sim offload inspect scale.ptx --json"),
    )
    .action(inspect);
}

async function inspect(path: string, { json }: { json?: boolean }): Promise<void> {
  const file = await withFile(`read ${path}`, () => readFile(path));
  const contents = isBundle(file) ? { kernels: readBundle(file, path) } : { images: await imagesIn(file, path) };
  await withRuntime({}, async (runtime) => {
    const report: Report = contents.kernels
      ? { kind: "bundle", kernels: await Promise.all(contents.kernels.map((kernel) => reportKernel(runtime, kernel))) }
      : await reportImages(runtime, contents.images);
    if (json) printJson(report);
    else console.log(printable(describe(report)));
  });
}

/** WGSL has no first word of its own, so it is known by having an entry. */
async function imagesIn(file: Uint8Array, path: string): Promise<Image[]> {
  try {
    const images = readImages(file, path);
    return await Promise.all(images.map((image) => (image instanceof PackedImage ? image.unpack() : image)));
  } catch (error) {
    if (!(error instanceof UnknownImage)) throw error;
    const wgsl = readImages({ format: "wgsl", data: file }, path);
    if ((await summarise(wgsl[0]!))!.entries.length > 0) return wgsl;
    throw new OffloadError(
      "IMAGE",
      `${path} is not a bundle from offload compile, PTX, a cubin, a fat binary, an AMD code object, a clang offload ` +
        "bundle, or WGSL in UTF-8 with a @compute entry.",
    );
  }
}

function reportImage({ format, target, data }: Image): ImageReport {
  return { format, ...(target && { target }), bytes: Buffer.byteLength(data as string | Uint8Array) };
}

function reportDevices(runtime: Runtime, images: readonly Image[]): DeviceReport[] {
  const cpu = runtime.devices.find((device) => device.manifest.kind === "cpu" && imageFor(device, images));
  return runtime.devices.map((device) => {
    const image = imageFor(device, images);
    return {
      id: device.id,
      architecture: device.manifest.architecture,
      takes: image ? labelOf(image) : null,
      fallback: image || cpu === undefined ? null : cpu.id,
    };
  });
}

async function reportImages(runtime: Runtime, images: readonly Image[]): Promise<Report> {
  const reports = images.map(async (image) => ({ ...reportImage(image), ...(await summarise(image))! }));
  return { kind: "images", images: await Promise.all(reports), devices: reportDevices(runtime, images) };
}

async function reportKernel(runtime: Runtime, kernel: BundledKernel): Promise<KernelReport> {
  const { exportName, threads, variants } = kernel;
  const withResources = async (image: Image): Promise<ImageReport & Resources> => {
    const { name: _name, params: _params, ...resources } = (await summarise(image))?.entries[0] ?? {};
    return { ...reportImage(image), ...resources };
  };
  const reports = variants.map(async (variant) => ({
    label: labelOfVariant(variant),
    canFault: variant.description.canFault,
    images: await Promise.all(variant.images.map(withResources)),
  }));
  return {
    name: exportName,
    params: declarationsOf(kernel).map((each) => `${each.name}: ${describeDeclaration(each)}`),
    threads,
    variants: await Promise.all(reports),
    devices: reportDevices(runtime, variants[0]!.images),
  };
}

function describeResources({
  maxThreads,
  registers,
  scalarRegisters,
  teamMemoryBytes,
  privateBytes,
}: Resources): string[] {
  return [
    maxThreads && `up to ${counted(maxThreads, "thread")}`,
    registers && counted(registers, "register"),
    scalarRegisters && counted(scalarRegisters, "scalar register"),
    teamMemoryBytes && `${formatBytes(teamMemoryBytes)} of team memory`,
    privateBytes && `${formatBytes(privateBytes)} of private memory`,
  ].filter((text) => typeof text === "string");
}

function describeImage(image: ImageReport & Resources): string {
  return [labelOf(image), formatBytes(image.bytes), ...describeResources(image)].join(", ");
}

function describeDevices(devices: readonly DeviceReport[]): string[] {
  const lines = devices.map(({ id, architecture, takes, fallback }) => {
    const otherwise = fallback === null ? "no image fits" : `hands it to ${fallback}`;
    return indent(`${id} (${architecture}): ${takes === null ? otherwise : `runs the ${takes}`}`);
  });
  return [`Devices here${devices.length === 0 ? ": none" : ""}`, ...lines];
}

function describeKernel({ name, params, threads, variants, devices }: KernelReport): string {
  const lines = variants.flatMap(({ label, canFault, images }) => [
    `For ${label}${canFault ? ", with checks" : ""}`,
    ...images.map((image) => indent(describeImage(image))),
  ]);
  const teams = threads ? `, in teams of [${threads.join(", ")}]` : "";
  return `${name}(${params.join(", ")})${teams}\n${indent([...lines, ...describeDevices(devices)].join("\n"))}`;
}

function describe(report: Report): string {
  if (report.kind === "bundle") {
    return [`A bundle of ${counted(report.kernels.length, "kernel")}`, ...report.kernels.map(describeKernel)].join(
      "\n\n",
    );
  }
  const images = report.images.map(({ entries, variables, ...image }) => {
    const lines = entries.map((entry) =>
      [`${entry.name}(${entry.params.join(", ")})`, ...describeResources(entry)].join(", "),
    );
    if (entries.length === 0) lines.push("No kernels");
    if (variables.length > 0) lines.push(`Variables: ${variables.join(", ")}`);
    return `${describeImage(image)}\n${indent(lines.join("\n"))}`;
  });
  return [...images, describeDevices(report.devices).join("\n")].join("\n\n");
}
