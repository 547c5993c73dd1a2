import offload from "@offload-ts/unplugin/vite";
import react from "@vitejs/plugin-react";
import vue from "@vitejs/plugin-vue";

export default {
  plugins: [vue(), react({ babel: { plugins: ["babel-plugin-react-compiler"] } }), process.env.PLUGIN && offload()],
  build: { rolldownOptions: { input: `${process.env.PAGE ?? "vue"}.html` } },
};
