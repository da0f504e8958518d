export const sleepSettings = {};
