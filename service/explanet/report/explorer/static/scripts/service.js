// The start of the service's UI: the token, and which page the address names.
import { analysisPage, listPage } from "./analyses.js";
import { token } from "./api.js";
import { button, el, fill } from "./dom.js";

function signInPage(problem) {
  const input = el("input", {
    type: "password",
    required: true,
    autocomplete: "off",
    pattern: "\\s*[!-~]+\\s*",
  });
  const onsubmit = (event) => {
    event.preventDefault();
    token.set(input.value.trim());
    route();
  };
  queueMicrotask(() => input.focus());
  return el(
    "form.card.sign-in",
    { onsubmit },
    el("h1", "Sign in"),
    el(
      "p.muted",
      "Make a token on the service's host with ",
      el("code", "explanet token create NAME"),
      ". It is kept until this tab closes.",
    ),
    el("label.field", el("span", "Token"), input),
    el("p.failure", { role: "alert" }, problem),
    el("button.primary", "Sign in"),
  );
}

function signOut() {
  token.forget();
  route();
}

function route(problem) {
  // The address is read as a query string, which decodes it and never fails on a stray "%".
  const [[key, value] = []] = new URLSearchParams(location.hash.slice(1));
  if (key === "token") {
    token.set(value);
    history.replaceState(null, "", location.pathname);
  }
  const name = key?.startsWith("/") && key.slice(1);
  const isSignedIn = Boolean(token.get());
  document.title = name ? `${name} · explanet` : "explanet";
  const bar = el(
    "header.top",
    el("a.brand", { href: "#/" }, "explanet"),
    isSignedIn && [
      name && el("a", { href: "#/" }, "All analyses"),
      button(".link", signOut, "Sign out"),
    ],
  );
  const page = isSignedIn ? (name ? analysisPage(name) : listPage()) : signInPage(problem);
  fill(document.getElementById("app"), bar, el("main", page));
}

addEventListener("hashchange", () => route());
addEventListener("refused", () =>
  route("The service does not accept that token. It may have expired."),
);
route();
