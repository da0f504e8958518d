import { expect, it } from "vitest";
import { FoundFiles } from "../../../src/workflows/mining/found-files.ts";

it.for([0, 1, 5_000, 10_001])("gives back %i paths as they were, in order", (count) => {
  const paths = Array.from({ length: count }, (_, at) => `/筆記/🐴 ${at % 7}\n/e\u0301${at}.md`);
  const found = new FoundFiles();
  for (const path of paths) found.add(path);
  expect([found.count, [...found.groups()].flat()]).toEqual([count, paths]);
});
