import type { Tool } from "../../client/tool.ts";
import { explain, toolSet } from "../translation.ts";
import { ingest_file, seabed_get } from "./files.ts";
import { kg_query } from "./graph.ts";
import { report_store, skill_list } from "./pages.ts";
import * as search from "./search.ts";
import { task_create } from "./tasks.ts";

const SERVER_ERROR = -32000;

export const tools: Tool[] = toolSet(
  { prefix: "memocean_", badArguments: SERVER_ERROR, failure: (error) => ({ error: explain(error) }) },
  {
    ...search,
    // Their names in earlier releases.
    fts_search: search.messages_search,
    seabed_search: search.radar_search,
    seabed_get,
    ingest_file,
    kg_query,
    skill_list,
    task_create,
    report_store,
  },
);
