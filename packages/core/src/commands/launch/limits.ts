import type { Manifest } from "../../abi/manifest.ts";
import type { Access, Dim3, Param, Program } from "../../abi/program.ts";
import type { Argument } from "./arguments.ts";
import { isArray } from "./placement.ts";
import { type Shape, volume } from "./range.ts";

export interface Demands {
  readonly shape: Shape;
  readonly program: Program | undefined;
  readonly params: readonly Param[];
  readonly access: readonly Access[];
  readonly args: readonly Argument[];
}

const ONE_TEAM: Dim3 = [1, 1, 1];

/** Why a launch is beyond a device, with both figures; undefined if it is not. */
export function exceededLimit(manifest: Manifest, demands: Demands): string | undefined {
  const { limits, numberTypes } = manifest;
  const { shape, program, args } = demands;
  if (program?.usesF64 && !numberTypes.includes("f64")) {
    return 'it computes in f64, which the device lacks. Give it f32 parameters, or the option real: "f32"';
  }
  if (shape.cooperative && !manifest.cooperativeLaunch) {
    return "it is a cooperative launch, which the device lacks. Split the kernel where its teams meet";
  }
  for (let index = 0; index < args.length; index++) {
    const argument = args[index]!;
    if (!isArray(argument) || argument.end - argument.start <= limits.arrayBytes) continue;
    if (demands.access[index] === "none") continue;
    return (
      `the array ${demands.params[index]!.name} has ${argument.end - argument.start} bytes, and the device's limit ` +
      `is ${limits.arrayBytes}. Launch it on subarrays`
    );
  }
  // Core gives the passes of a program few teams.
  const { threads, range } = program?.passes ? { threads: program.passes.threads, range: ONE_TEAM } : shape;
  if (threads === undefined) return undefined;
  if (volume(threads) > limits.threadsPerTeam) {
    return `its teams have ${volume(threads)} threads, and the device's limit is ${limits.threadsPerTeam}`;
  }
  if (exceeds(threads, limits.teamSize)) {
    return `its teams have ${show(threads)} threads, and the device's limit is ${show(limits.teamSize)}`;
  }
  if (exceeds(range, limits.teams)) {
    return `it has ${show(range)} teams, and the device's limit is ${show(limits.teams)}. Split the launch`;
  }
  const teamBytes = program?.teamMemoryBytes ?? shape.sharedBytes;
  if (teamBytes <= limits.teamMemoryBytes) return undefined;
  return `each team shares ${teamBytes} bytes, and the device's limit is ${limits.teamMemoryBytes}`;
}

function exceeds(extents: Dim3, limit: Dim3): boolean {
  return extents[0] > limit[0] || extents[1] > limit[1] || extents[2] > limit[2];
}

function show(extents: Dim3): string {
  return `[${extents.join(", ")}]`;
}
