import { agents, registerAgentOperation, workingState } from "./agents.ts";
import { facts } from "./facts.ts";
import { link, links } from "./links.ts";
import { recordFact } from "./record-fact.ts";
import { task } from "./task.ts";

export const knowledgeOperations = {
  facts,
  record_fact: recordFact,
  task,
  link,
  links,
  agents,
  register_agent: registerAgentOperation,
  working_state: workingState,
};
