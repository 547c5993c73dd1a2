/** Translates the instructions that end a block, or that know their own address. */
import { EXEC, SCC, type ScalarInstruction, VCC } from "../isa/instruction.ts";
import { IllegalInstruction, refuse } from "./illegal.ts";
import type { Origin } from "./origin.ts";
import { type Step, scalarTarget, type Wave } from "./wave.ts";

/** `llvm.debugtrap`, which does nothing unless a debugger is attached. */
const DEBUG_TRAP = 3;
/** The id, among the split barriers of GFX12, of the whole team's. */
export const TEAM_BARRIER = -1;

function branchStep(condition: string, to: number): Step | undefined {
  const register = condition.startsWith("scc") ? SCC : condition.startsWith("vcc") ? VCC : EXEC;
  const whenEmpty = /^(scc0|vccz|execz)$/.test(condition);
  if (!whenEmpty && !/^(scc1|vccnz|execnz)$/.test(condition)) return undefined;
  // The register after SCC is always 0.
  return (wave) => {
    if (wave.isEmpty(register) === whenEmpty) wave.pc = to;
  };
}

function trapStep(origin: Origin): Step {
  return (wave) => {
    const { reporter } = wave.memory.execution;
    throw reporter.fault({
      kind: "trap",
      threads: [reporter.witness(wave.firstId + wave.firstActiveLane(), "traps", origin.site(0))],
      problem: "a thread ran a trap instruction",
      advice: "It comes from __builtin_trap, abort or a failed assert.",
    });
  };
}

/**
 * Undefined for an instruction of another kind. `base` is the address of the loaded code object and `next` the offset
 * of the following instruction, which is also the wavefront's `pc` when the step runs.
 */
export function controlStep(
  instruction: ScalarInstruction,
  origin: Origin,
  base: number,
  next: number,
): Step | undefined {
  const { name, sources, immediate } = instruction;
  const relative = next + 4 * immediate;
  const link = (wave: Wave): void => wave.setAddress(scalarTarget(instruction.target), base + next);
  function destination(wave: Wave): number {
    const address = wave.address(sources[0]!);
    if (address >= base && address < base + 2 ** 31) return (address - base) | 0;
    throw new IllegalInstruction(`The kernel jumps to 0x${address.toString(16)}, which is outside its code object`);
  }
  switch (name) {
    case "s_branch":
      return (wave) => {
        wave.pc = relative;
      };
    case "s_getpc_b64":
      return link;
    case "s_setpc_b64":
      return (wave) => {
        wave.pc = destination(wave);
      };
    case "s_swappc_b64":
    case "s_call_b64":
      return (wave) => {
        wave.pc = name === "s_call_b64" ? relative : destination(wave);
        link(wave);
      };
    case "s_barrier":
    case "s_barrier_wait":
      if (name === "s_barrier_wait" && immediate !== TEAM_BARRIER) refuse(`${name} on a named barrier`);
      return (wave) => {
        wave.state = "waiting";
        wave.barrier = origin;
      };
    case "s_endpgm":
      return (wave) => wave.end();
    case "s_trap":
      return immediate === DEBUG_TRAP ? () => {} : trapStep(origin);
    default:
      return name.startsWith("s_cbranch_") ? branchStep(name.slice("s_cbranch_".length), relative) : undefined;
  }
}
