import { request } from "node:http";
import { text } from "node:stream/consumers";

/** Through node:http, since `fetch` will not send a Host of our choosing. */
export function send(server, path, { token, body, method = body === undefined ? "GET" : "POST", headers = {} } = {}) {
  return new Promise((resolve, reject) => {
    const all = { ...(token && { Authorization: `Bearer ${token}` }), ...headers };
    request(server.url + path, { method, headers: all }, async (response) => {
      const raw = await text(response);
      const isJson = response.headers["content-type"]?.startsWith("application/json");
      resolve({
        status: response.statusCode,
        headers: response.headers,
        raw,
        body: isJson ? JSON.parse(raw) : undefined,
      });
    })
      .on("error", reject)
      .end(typeof body === "object" ? JSON.stringify(body) : body);
  });
}

export function post(server, token, operation, body = {}, headers = {}) {
  return send(server, `/v1/${operation}`, { token, body, headers });
}
