export const hostsOperations = {};
