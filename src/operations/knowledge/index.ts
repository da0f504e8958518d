import { agents, registerAgentOperation, workingState } from "./agents.ts";
import { facts } from "./facts.ts";
import { link, links } from "./links.ts";
import { recordFact } from "./record-fact.ts";
import { entities, sonar } from "./sonar.ts";
import { task } from "./task.ts";

export const knowledgeOperations = {
  facts,
  record_fact: recordFact,
  task,
  sonar,
  entities,
  link,
  links,
  agents,
  register_agent: registerAgentOperation,
  working_state: workingState,
};
