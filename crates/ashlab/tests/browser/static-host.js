// A plain web host for the static site. It sends no header but each file's type, and serves it from a sub-path.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { extname, join } from "node:path";

const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml" };
const SUB_PATH = "/some/where/";

/** Returns the folder, which is removed when the tests end. */
export function writeSite(program) {
  const folder = mkdtempSync(join(tmpdir(), "ashlab-site-"));
  execFileSync(program, ["site", "-o", folder]);
  process.on("exit", () => rmSync(folder, { recursive: true }));
  return folder;
}

/** It can stand in for a `Server`. */
export class StaticHost {
  folder = mkdtempSync(join(tmpdir(), "ashlab-"));
  /** Contents that are served in place of the site's, by name. */
  replaced = new Map();
  /** Promises that the answers for some names wait for. */
  delays = new Map();
  /** The content of each answer so far. */
  sent = [];

  constructor(site) {
    this.site = site;
  }

  async start() {
    this.server = createServer(async (request, response) => {
      const { pathname } = new URL(request.url, this.url);
      const name = pathname.slice(SUB_PATH.length) || "index.html";
      await this.delays.get(name);
      try {
        if (!pathname.startsWith(SUB_PATH)) throw new Error("outside the site");
        const content = this.replaced.get(name) ?? readFileSync(join(this.site, name));
        this.sent.push(content);
        response.writeHead(200, { "content-type": TYPES[extname(name)] ?? "application/octet-stream" }).end(content);
      } catch {
        response.writeHead(404).end();
      }
    });
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    this.url = `http://127.0.0.1:${this.server.address().port}${SUB_PATH}`;
    return this;
  }

  withToken(address) {
    return address;
  }

  kill() {
    this.isRestarted = true;
    this.server.close();
    this.server.closeAllConnections();
  }

  close() {
    this.kill();
    rmSync(this.folder, { recursive: true });
  }
}
