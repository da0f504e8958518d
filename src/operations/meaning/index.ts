import { benchmark } from "./benchmark.ts";
import { embed, enableEmbeddings } from "./embeddings.ts";

export const meaningOperations = { enable_embeddings: enableEmbeddings, embed, benchmark };
