import { kernel } from "../../src/index.ts";

/** A kernel from the text of its statements, so that no tool rewrites it. It sees its parameters and the work item. */
export function fromText(params, text: string, options = {}) {
  const item = options.threads ? "team, thread, teams, threads, shared, barrier" : "i, j, k";
  const body = new Function(
    `return ({ ${Object.keys(params)} }, { ${item}, atomicAdd, atomicAnd, atomicMin }) => {\n${text}\n}`,
  )();
  return kernel(params, body, { name: "test", ...options });
}
