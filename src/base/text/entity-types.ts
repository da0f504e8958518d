export const ENTITY_TYPES = ["person", "place", "organisation", "work", "name"] as const;

export type EntityType = (typeof ENTITY_TYPES)[number];
