import { readFileSync, readlinkSync } from "node:fs";
import { constants, getPriority, hostname, setPriority } from "node:os";

function orNothing(read: () => string): string {
  try {
    return read().trim();
  } catch {
    return "";
  }
}

let machine: string | undefined;

/** Where process ids mean the same. Containers, and machines made from one image, may share a name. */
function thisMachine(): string {
  machine ??= [
    hostname(),
    orNothing(() => readFileSync("/proc/sys/kernel/random/boot_id", "utf8")),
    orNothing(() => readlinkSync("/proc/self/ns/pid")),
  ].join("/");
  return machine;
}

/** A name for this process, by which another on its machine can tell whether it still lives. */
export function processName(): string {
  return `${process.pid}@${thisMachine()}`;
}

/** Of the process whose name ends `text`. False when that cannot be known, as on another machine. */
export function hasEnded(text: string): boolean {
  const [, pid, where] = /(\d+)@(.*)$/.exec(text) ?? [];
  if (where !== thisMachine()) return false;
  try {
    process.kill(Number(pid), 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "ESRCH";
  }
  // A dead process keeps its id until it is reaped, which in a container may be never.
  return /\) Z /.test(orNothing(() => readFileSync(`/proc/${pid}/stat`, "utf8")));
}

/** For work that nobody waits for. */
export function lowerPriority(): void {
  setPriority(Math.max(getPriority(), constants.priority.PRIORITY_BELOW_NORMAL));
}
