/**
 * Programmatic dependent launch. From Hopper on, a node of a graph may start while the one before it is still running, and
 * wait for that one's end itself. For short kernels, that hides much of the time that it takes to start one.
 */
import type { Context } from "./context.ts";
import { FLAG } from "./driver/constants.ts";

const CAPABILITY = 90;
const PTX_VERSION = 7.8;

/** A `CUgraphEdgeData`. */
export const PROGRAMMATIC_EDGE = new Uint8Array(8);
PROGRAMMATIC_EDGE.set([FLAG.GRAPH_KERNEL_NODE_PORT_PROGRAMMATIC, 0, FLAG.GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC]);

export function hasDependentLaunch({ found, driver }: Context): boolean {
  return found.capability >= CAPABILITY && driver.cuGraphAddDependencies !== undefined;
}

/** Generated PTX, changed so that every thread waits before it touches memory, and then lets the next kernel start. */
export function asDependent(ptx: string): string {
  return ptx
    .replace(/^\.version (.*)/m, (line, version) => (Number(version) < PTX_VERSION ? `.version ${PTX_VERSION}` : line))
    .replace(/^\.target sm_(\d+)$/m, (line, target) =>
      Number(target) < CAPABILITY ? `.target sm_${CAPABILITY}` : line,
    )
    .replace(/^\{$/m, "{\ngriddepcontrol.wait;\ngriddepcontrol.launch_dependents;");
}
