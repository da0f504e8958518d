export const panelOperations = {};
