/** For this workspace's backends: loading packages that hold native code, out of every bundler's sight. */
export { importOptional, requireOptional, resolveOptional } from "@offload-ts/core/internal";
