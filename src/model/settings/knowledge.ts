export const knowledgeSettings = {};
