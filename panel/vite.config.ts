import { defineConfig } from "vite";

export default defineConfig({
  // Relative, so that it also works behind a proxy's path.
  base: "./",
  logLevel: "warn",
  // The content security policy allows no data: URL.
  build: { outDir: "../dist/panel", emptyOutDir: true, assetsInlineLimit: 0, modulePreload: false },
});
