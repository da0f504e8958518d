export const serverOperations = {};
