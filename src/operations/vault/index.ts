import { lintPages } from "./lint.ts";
import { deletePage, movePage, readPage, writePage } from "./pages.ts";
import { approveSkill, proposeSkill, skills } from "./skills.ts";
import { attachVault, detachVault, syncVault, vaults } from "./vaults.ts";
import { wakeUp } from "./wake-up.ts";

export const vaultOperations = {
  wake_up: wakeUp,
  write_page: writePage,
  read_page: readPage,
  move_page: movePage,
  delete_page: deletePage,
  lint_pages: lintPages,
  vaults,
  attach_vault: attachVault,
  detach_vault: detachVault,
  sync_vault: syncVault,
  skills,
  propose_skill: proposeSkill,
  approve_skill: approveSkill,
};
