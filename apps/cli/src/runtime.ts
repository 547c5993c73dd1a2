import { createRuntime, type Device, type Runtime, type RuntimeOptions } from "offload-ts";

export async function withRuntime(
  options: RuntimeOptions,
  use: (runtime: Runtime) => void | Promise<void>,
): Promise<void> {
  const runtime = await createRuntime(options);
  try {
    await use(runtime);
  } finally {
    await runtime.close();
  }
}

export function title({ id, manifest }: Device): string {
  const notes = [manifest.description, manifest.simulated ? "(simulated)" : ""];
  return [id, notes.join(" ").trim()].join("  ").trim();
}
