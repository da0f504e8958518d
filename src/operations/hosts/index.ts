import { checkStore } from "./check-store.ts";

export const hostsOperations = { check_store: checkStore };
