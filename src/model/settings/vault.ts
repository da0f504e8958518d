export const vaultSettings = {};
