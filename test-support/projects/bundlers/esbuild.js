import offload from "@offload-ts/unplugin/esbuild";
import { build } from "esbuild";

const common = { entryPoints: ["shared/print.js"], bundle: true, platform: "node", outfile: "dist/main.cjs" };
const plugins = process.env.PLUGIN ? [offload()] : [];
await build({ ...common, format: "cjs", target: "es2015", minify: process.argv.includes("--minify"), plugins });
