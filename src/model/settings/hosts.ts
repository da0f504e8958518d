export const hostSettings = {};
