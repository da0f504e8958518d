export const postgresLegs = [];
