import { type Out, STATUS, type Status } from "@offload-ts/backend-nvptx/driver";
import { PtxError, type PtxModule } from "../ptx/syntax.ts";
import { Module } from "../runtime/module.ts";
import { Program } from "../runtime/program.ts";
import { capabilityOf } from "./attributes.ts";
import type { Context } from "./context.ts";
import { Refusal } from "./statuses.ts";

/** That of CUDA 13.0. */
const NEWEST_PTX = 90;
const ELF_MAGIC = "\x7fELF";

/** Each kernel of an image loads it anew, and reading it is most of the cost. */
const programs = new Map<string, WeakRef<Program>>();
const collected = new FinalizationRegistry<string>((text) => programs.get(text)?.deref() ?? programs.delete(text));

function programFor(text: string): Program {
  let program = programs.get(text)?.deref();
  if (program === undefined) {
    program = new Program(text);
    programs.set(text, new WeakRef(program));
    collected.register(program, text);
  }
  return program;
}

function runsOn({ target, capability: built }: PtxModule, capability: number): boolean {
  if (target.endsWith("a")) return built === capability;
  return built <= capability && (!target.endsWith("f") || Math.floor(built / 10) === Math.floor(capability / 10));
}

/** Throws a `Refusal`, with the reason in `log`. */
export function loadModule(context: Context, image: Uint8Array, log: Out<string>): Module {
  const refuse = (status: Status, reason: string): Refusal => {
    log[0] = reason;
    return new Refusal(status);
  };
  if (String.fromCharCode(...image.subarray(0, 4)) === ELF_MAGIC) {
    throw refuse(STATUS.NO_BINARY_FOR_GPU, "The simulator runs PTX, and no cubin.");
  }
  const end = image.indexOf(0);
  if (end < 0) throw refuse(STATUS.INVALID_IMAGE, "PTX must end in a zero byte.");
  let program: Program;
  try {
    program = programFor(new TextDecoder().decode(image.subarray(0, end)));
  } catch (error) {
    throw error instanceof PtxError ? refuse(STATUS.INVALID_PTX, `PTX ${error.message}.`) : error;
  }
  const { version, versionLine, target, targetLine } = program.syntax;
  if (version > NEWEST_PTX) {
    throw refuse(
      STATUS.UNSUPPORTED_PTX_VERSION,
      `PTX line ${versionLine}: the newest version that the simulator reads is 9.0.`,
    );
  }
  if (!runsOn(program.syntax, capabilityOf(context.device))) {
    throw refuse(
      STATUS.INVALID_PTX,
      `PTX line ${targetLine}: ${target} does not run on ${context.device.architecture}.`,
    );
  }
  return new Module(program, context);
}
