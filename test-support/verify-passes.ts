// Every test that compiles a kernel in its own thread verifies the code after each pass.
import { stageObservers } from "../packages/compiler/src/stages.ts";

stageObservers.add(({ pass, verify }) => {
  try {
    verify();
  } catch (cause) {
    throw new Error(`After the pass ${pass}: ${(cause as Error).message}`, { cause });
  }
});
