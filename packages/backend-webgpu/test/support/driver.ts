import { existsSync } from "node:fs";
import { noteMissingTool } from "../../../../test-support/skips.ts";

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
  noteMissingTool(`${SWIFTSHADER} not found: install chromium-common and libvulkan1, or set VK_DRIVER_FILES`);
  return false;
}
