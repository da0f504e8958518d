export const meaningOperations = {};
