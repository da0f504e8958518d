# From the repository's root: docker build -f deploy/Dockerfile -t haima .
FROM node:22-bookworm-slim AS build
WORKDIR /app
COPY . .
RUN npm ci --ignore-scripts && npm run build && npm prune --omit=dev --ignore-scripts

FROM node:22-bookworm-slim
WORKDIR /app
COPY --from=build /app/package.json ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
COPY --from=build /app/plugins plugins
COPY --from=build /app/docs docs
RUN chmod +x dist/cli.js && ln -s /app/dist/cli.js /usr/local/bin/haima && install -d -o node -g node -m 700 /data
ENV HAIMA_HOME=/data HAIMA_SERVER_HOST=0.0.0.0
USER node
VOLUME /data
EXPOSE 8085
HEALTHCHECK CMD ["node", "-e", "fetch('http://127.0.0.1:8085/health').then((reply) => process.exit(reply.ok ? 0 : 1))"]
CMD ["haima", "serve"]
