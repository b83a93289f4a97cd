// Requests to the service, with the token that this tab holds.

const TOKEN_KEY = "explanet-token";

export const token = {
  get: () => sessionStorage.getItem(TOKEN_KEY),
  set: (value) => sessionStorage.setItem(TOKEN_KEY, value),
  forget: () => sessionStorage.removeItem(TOKEN_KEY),
};

export function analysisPath(name, ...rest) {
  return ["analyses", encodeURIComponent(name), ...rest].join("/");
}

/** The answer's JSON. A refused token is forgotten, and announced by a `refused` event. */
export async function request(path, method = "GET", body = undefined) {
  const headers = { Authorization: `Bearer ${token.get()}` };
  if (body) headers["Content-Type"] = "application/json";
  const response = await fetch(`api/${path}`, {
    method,
    headers,
    body: JSON.stringify(body),
  }).catch(() => {
    throw new Error("The service does not answer.");
  });
  const answer = await response.json().catch(() => null);
  if (response.ok && answer) return answer;
  if (response.status === 401) {
    token.forget();
    dispatchEvent(new Event("refused"));
  }
  throw new Error(answer?.message ?? `The service answered with status ${response.status}.`);
}
