import { deletePage, movePage, readPage, writePage } from "./pages.ts";
import { approveSkill, proposeSkill, skills } from "./skills.ts";
import { wakeUp } from "./wake-up.ts";

export const vaultOperations = {
  wake_up: wakeUp,
  write_page: writePage,
  read_page: readPage,
  move_page: movePage,
  delete_page: deletePage,
  skills,
  propose_skill: proposeSkill,
  approve_skill: approveSkill,
};
