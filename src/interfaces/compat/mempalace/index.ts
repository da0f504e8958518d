import { ProtocolErrorCode } from "@modelcontextprotocol/server";
import type { Tool } from "../../client/tool.ts";
import { explain, toolSet } from "../translation.ts";
import * as absent from "./absent.ts";
import * as bulk from "./bulk.ts";
import * as diary from "./diary.ts";
import * as drawers from "./drawers.ts";
import * as events from "./events.ts";
import * as graph from "./graph.ts";
import * as overview from "./overview.ts";
import * as rooms from "./rooms.ts";
import * as search from "./search.ts";
import { sync } from "./sync.ts";
import * as tunnels from "./tunnels.ts";

export const tools: Tool[] = toolSet(
  {
    prefix: "mempalace_",
    badArguments: ProtocolErrorCode.InvalidParams,
    failure: (error, { effect }) => ({ ...(effect && { success: false }), error: explain(error) }),
  },
  { ...overview, ...search, ...drawers, sync, ...graph, ...rooms, ...tunnels, ...diary, ...bulk, ...events, ...absent },
);
