const built = new URL("../dist/api/index.mjs", import.meta.url).href;

/** The library as it is built, which has the worker that a large import needs. */
export const { openMemory }: typeof import("../src/index.ts") = await import(built);
