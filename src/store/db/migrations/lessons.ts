import type { Migration } from "./migration.ts";

export const lessons: Migration = ({ int, text }) => [
  "create index memories_steps on memories (num) where kind = 'step'",
  `create table failures (
    step ${text} primary key,
    conversation ${text} not null,
    project ${text},
    time ${int} not null,
    lessons ${text} not null,
    failure ${text} not null)`,
  "create index failures_by_conversation on failures (conversation, time)",
  "create index failures_by_project on failures (project, time)",
  `create table check_runs (
    step ${text} not null,
    purpose ${text} not null,
    conversation ${text} not null,
    project ${text},
    time ${int} not null,
    worked ${int} not null,
    command ${text} not null,
    primary key (step, purpose))`,
  "create index check_runs_by_conversation on check_runs (conversation, time)",
  "create index check_runs_by_project on check_runs (project, time)",
  `create table unlearnt (conversation ${text} primary key)`,
  `create table lesson_notes (
    id ${text} primary key,
    state ${text} not null,
    lesson ${text} not null,
    dropped ${int} not null,
    wording ${text},
    step ${text},
    agent ${text} not null,
    project ${text},
    private ${int} not null,
    time ${int} not null)`,
];
