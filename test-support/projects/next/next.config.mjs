import offload from "@offload-ts/unplugin/next";

export default process.env.PLUGIN ? offload({}) : {};
