import offload from "@offload-ts/unplugin/rollup";
import commonjs from "@rollup/plugin-commonjs";
import { nodeResolve } from "@rollup/plugin-node-resolve";

export default {
  input: "shared/print.js",
  output: { dir: "dist" },
  plugins: [process.env.PLUGIN && offload(), nodeResolve({ exportConditions: ["node"] }), commonjs()],
};
