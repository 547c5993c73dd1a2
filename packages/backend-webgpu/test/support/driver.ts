import { existsSync } from "node:fs";

const SWIFTSHADER = "/usr/lib/chromium/vk_swiftshader_icd.json";

/**
 * Points Vulkan at Debian's SwiftShader, unless the environment already names a driver, and says whether there is one,
 * for `describe.runIf`. In CI, which installs it, having none is an error.
 */
export function useVulkan() {
  if (process.env.VK_ICD_FILENAMES || process.env.VK_DRIVER_FILES) return true;
  if (existsSync(SWIFTSHADER)) {
    process.env.VK_ICD_FILENAMES = SWIFTSHADER;
    return true;
  }
  const reason = `${SWIFTSHADER} not found: install chromium-common and libvulkan1, or set VK_DRIVER_FILES`;
  if (process.env.CI) throw new Error(`CI must not skip this suite: ${reason}`);
  console.warn(`Skipped a suite: ${reason}`);
  return false;
}
