// WebKit's driver cannot read the console, or run a script before a page's own. This proxy adds a script to each page
// that reports its errors.

import { once } from "node:events";
import { createServer, request } from "node:http";
import { connect } from "node:net";
import { pipeline } from "node:stream";
import { text } from "node:stream/consumers";

/** Runs in the page. */
function reportErrors() {
  const report = (words) => {
    // It is synchronous, so that an error just before a reload is not lost.
    const post = new XMLHttpRequest();
    post.open("POST", "/page-errors", false);
    post.send(String(words));
  };
  addEventListener(
    "error",
    ({ message, target }) => report(message ?? `cannot load ${target.src ?? target.href}`),
    true,
  );
  addEventListener("unhandledrejection", ({ reason }) => report(`${reason}\n${reason?.stack}`));
  addEventListener("securitypolicyviolation", (event) => report(`${event.violatedDirective}: ${event.blockedURI}`));
  console.error = (...parts) => report(parts.join(" "));
}

/** Serves what a local port serves, and adds its pages' errors to `errors`. */
export async function startErrorProxy(port, errors) {
  const host = "127.0.0.1";
  const proxy = createServer(async (asked, answer) => {
    const { url: path, method, headers } = asked;
    if (path === "/page-errors") {
      if (method === "POST") errors.push(await text(asked));
      return answer.setHeader("content-type", "text/javascript").end(`(${reportErrors})()`);
    }
    const onward = request({ host, port, path, method, headers: { ...headers, "accept-encoding": "identity" } });
    onward.on("error", () => answer.destroy());
    onward.on("response", async (reply) => {
      const isPage = reply.headers["content-type"]?.startsWith("text/html");
      if (reply.statusCode >= 400) errors.push(`${path} has the status ${reply.statusCode}`);
      if (isPage) delete reply.headers["content-length"];
      answer.writeHead(reply.statusCode, reply.headers);
      if (isPage) answer.end((await text(reply)).replace("<head>", '$&<script src="/page-errors"></script>'));
      else pipeline(reply, answer, () => {});
    });
    asked.pipe(onward);
  });
  proxy.on("upgrade", ({ method, url, headers }, socket, head) => {
    const onward = connect({ host, port, noDelay: true });
    const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}\r\n`);
    onward.write(`${method} ${url} HTTP/1.1\r\n${lines.join("")}\r\n`);
    onward.write(head);
    pipeline(socket, onward, socket, () => {});
  });
  await once(proxy.listen(0, host), "listening");
  return proxy;
}
