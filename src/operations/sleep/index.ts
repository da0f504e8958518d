export const sleepOperations = {};
