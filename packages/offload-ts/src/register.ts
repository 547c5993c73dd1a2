/** `node --import offload-ts/register app.js` does what the build plugin does, with no bundler. */
import "@offload-ts/unplugin/register";
