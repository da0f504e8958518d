export const httpLegs = [];
