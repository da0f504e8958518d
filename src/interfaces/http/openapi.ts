import * as z from "zod";
import { ERROR_CODES } from "../../base/errors.ts";
import { VERSION } from "../../base/package.ts";
import type { Operation } from "../../store/runtime/operation.ts";
import { publicOperations } from "../app/operations.ts";
import { HEADERS } from "../client/wire.ts";

const Failure = z.object({ error: z.object({ code: z.enum(ERROR_CODES), message: z.string(), next: z.string() }) });

function content(schema: z.ZodType, io: "input" | "output"): object {
  const { $schema: _, ...json } = z.toJSONSchema(schema, { io, unrepresentable: "any" });
  return { content: { "application/json": { schema: json } } };
}

function describe(name: string, { summary, access, accessFor, input, output }: Operation): object {
  return {
    operationId: name,
    summary,
    description: `Needs ${access} access${accessFor ? ", and more for some inputs" : ""}.`,
    parameters: [{ $ref: "#/components/parameters/request" }, { $ref: "#/components/parameters/project" }],
    requestBody: content(input, "input"),
    responses: {
      200: { description: "The result", ...content(output, "output") },
      default: { $ref: "#/components/responses/failure" },
    },
  };
}

export function openApiDocument(): object {
  const schema = { type: "string" };
  return {
    openapi: "3.1.0",
    info: { title: "haima", version: VERSION },
    security: [{ bearer: [] }, { apiKey: [] }],
    paths: Object.fromEntries(
      publicOperations().map(([name, operation]) => [`/v1/${name}`, { post: describe(name, operation) }]),
    ),
    components: {
      securitySchemes: {
        bearer: { type: "http", scheme: "bearer" },
        apiKey: { type: "apiKey", in: "header", name: "X-API-Key" },
      },
      parameters: {
        request: { name: HEADERS.request, in: "header", description: "The same on a retry of a write", schema },
        project: { name: "project", in: "query", description: "The project that the caller works in", schema },
      },
      responses: { failure: { description: "The cause and the next step", ...content(Failure, "output") } },
    },
  };
}
