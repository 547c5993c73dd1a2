const offload = require("@offload-ts/unplugin/webpack");
const webpack = require("webpack");

const isMinified = process.argv.includes("--minify");
const babel = { loader: "babel-loader", options: { presets: ["@babel/preset-env"] } };
const config = {
  mode: isMinified ? "production" : "development",
  entry: "./shared/print.js",
  devtool: "source-map",
  performance: false,
  cache: process.argv.includes("--cache") && { type: "filesystem" },
  module: { rules: [{ test: /\.js$/, exclude: /node_modules/, use: babel }] },
  plugins: process.env.PLUGIN ? [offload()] : [],
};
webpack(config, (error, stats) => {
  if (error || stats.hasErrors() || stats.hasWarnings()) throw error ?? new Error(stats.toString("errors-warnings"));
  require("node:fs").writeFileSync("dist/index.html", '<!doctype html><script src="main.js"></script>');
});
