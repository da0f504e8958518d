export const vaultOperations = {};
