export { type MiddlewareOptions, memoryMiddleware } from "./interfaces/api/middleware.ts";
export { memoryTools, type ToolName } from "./interfaces/api/tools.ts";
