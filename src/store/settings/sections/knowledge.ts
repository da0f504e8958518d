import * as z from "zod";

const SINGLE_VALUED = `owner owned_by lead led_by manager managed_by reports_to assigned_to status state version deadline
due_date port timeout budget price ceo lives_in located_in based_in works_at employer married_to born_in born_on birthday
負責人 擁有者 主管 狀態 版本 期限 截止日 埠號 端口 逾時 預算 住在 位於 任職於 生日 担当者 責任者 状態 バージョン 담당자 책임자 상태 버전`;

export const knowledgeSettings = {
  facts: z
    .strictObject({
      single_valued: z
        .array(z.string().min(1))
        .default(SINGLE_VALUED.split(/\s+/))
        .describe("Predicates for which a subject has one object at a time. Only these conflict."),
    })
    .prefault({})
    .describe("The graph of facts"),
  tasks: z
    .strictObject({
      assignees: z
        .array(z.string().min(1))
        .default([])
        .describe("Agents that may be given tasks before they register."),
      lease_minutes: z.number().positive().default(60).describe("How long a claim lasts without an update."),
    })
    .prefault({})
    .describe("Work handed between agents"),
};
