/** The pages that wake-up injects. */
export const TIERS = ["principles", "user", "agent", "memory"] as const;
