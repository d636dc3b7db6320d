// A host and a guest play over a virtual cable. access.test.js runs this in a new network namespace, which is the host's
// machine. The guest's browser has another, so all that it knows of the host is in the QR code on the host's screen.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";

import jsQR from "jsqr";
import { PNG } from "pngjs";

import { DESKTOP, PHONE, Server, launch, sees } from "./harness.js";
import { move, start, status, takeSeat, tokens } from "./play-steps.js";

const [HOST, GUEST] = ["192.168.77.1", "192.168.77.2"];

const run = (command) => String(execFileSync("sh", ["-ec", command]));

assert.doesNotMatch(run("ip -o link"), /\bUP\b/, "this must run in a new network namespace");
for (const name of Object.keys(process.env)) if (/_proxy$/i.test(name)) delete process.env[name];

// The guest's namespace lasts until this process's input is closed.
const guestMachine = spawn("unshare", ["--net", "sh", "-c", "echo ready; cat"]);
await once(guestMachine.stdout, "data");
const onGuest = `nsenter --target ${guestMachine.pid} --net`;
// An IPv6 address would appear a second later, and Chromium drops its requests when the network changes.
run(`ip link set lo up
  ip link add name host type veth peer name guest netns ${guestMachine.pid}
  ip address add ${HOST}/24 dev host
  ip link set dev host addrgenmode none up
  ${onGuest} ip address add ${GUEST}/24 dev guest
  ${onGuest} ip link set dev guest addrgenmode none up
  ${onGuest} ip link set lo up`);

const [server, browsers] = [new Server(), []];

async function pageIn(options) {
  browsers.push(await launch());
  const page = await browsers.at(-1).newPage(options);
  page.setDefaultTimeout(Number(process.env.PATIENCE_MS ?? 60_000));
  return page;
}

try {
  const host = await pageIn(DESKTOP);
  // The server finds its address on the network by itself.
  server.share = null;
  await server.start("--share");
  await host.goto(`${server.url}#play`);
  await start(host, [/^Coexist/, "A friend, by link"], { Turns: 1 });
  await host.getByRole("img", { name: "The link as a QR code" }).waitFor();
  const screen = PNG.sync.read(await host.screenshot());
  const link = jsQR(new Uint8ClampedArray(screen.data), screen.width, screen.height).data;
  assert.equal(new URL(link).hostname, HOST);

  const wrapper = join(server.folder, "chromium");
  writeFileSync(wrapper, `#!/bin/sh\nexec ${onGuest} "${process.env.CHROMIUM ?? "chromium"}" "$@"\n`, { mode: 0o700 });
  process.env.CHROMIUM = wrapper;
  const guest = await pageIn(PHONE);
  await guest.goto(link);
  await takeSeat(guest, "Bo");
  assert.ok(run("ip neighbour").includes(GUEST));
  await move(host);
  await move(guest);
  await Promise.all([host, guest].map((page) => sees(status(page), /^Both score \d+/)));
  assert.equal(await tokens(host), await tokens(guest));
} finally {
  await Promise.all(browsers.map((browser) => browser.close()));
  guestMachine.stdin.end();
  if (server.process) await server.close();
}
