import { describe, it } from "vitest";
import { noteSkip } from "../../../test-support/skips.ts";
import { needs } from "../../../test-support/tools.ts";
import { openLibcuda } from "../src/driver/libcuda.ts";
import real from "../src/index.ts";
import { CHECKS, runCheck } from "./device/checks.ts";
import { watched } from "./simulated.ts";

const hasGpu = await openLibcuda().then(
  (driver) => driver.cuInit(0) === 0,
  () => false,
);

if (!hasGpu) noteSkip("there is no NVIDIA GPU");

function declare(checks, makePlugin) {
  for (const check of checks) {
    const programs = (check.needs ?? []).filter((need) => need !== "hardware");
    it.runIf(needs(...programs))(check.name, () => runCheck(check, makePlugin()));
  }
}

describe("on a simulated driver", () => {
  declare(
    CHECKS.filter((check) => !check.needs?.includes("hardware")),
    () => watched().plugin,
  );
});

describe.runIf(hasGpu)("on an NVIDIA GPU", () => {
  declare(CHECKS, () => real);
});
