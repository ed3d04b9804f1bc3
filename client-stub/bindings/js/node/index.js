// The package as Node loads it: WebSocket comes from `ws`, and keys and assets are kept in files.

import { randomUUID } from "node:crypto";
import { link, mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join } from "node:path";

import { WebSocket } from "ws";

import { parseKey, randomKey } from "../src/client/identity.js";
import { Client as BrowserClient } from "../src/index.js";

export * from "../src/index.js";

export class Client extends BrowserClient {
  static platform = {
    WebSocket,
    loadKey,
    readCache: async (name) => new Uint8Array(await readFile(cachePath(name))),
    writeCache: async (name, bytes) => {
      // It is written only if it is missing or damaged.
      await rm(cachePath(name), { force: true });
      await create(cachePath(name), bytes);
    },
  };
}

async function loadKey(page, _name, folder = userFolders().data) {
  const path = join(folder, "servers", `${encodeURIComponent(page.origin)}.key`);
  const text = await readFile(path, "utf8").catch(async (error) => {
    if (error.code !== "ENOENT") throw error;
    await create(path, `${randomKey()}\n`);
    return readFile(path, "utf8");
  });
  const key = parseKey(text);
  if (key) return key;
  throw new Error(`${path} is not a key of 64 hex digits; restore it from a backup, or delete it to get a new one`);
}

function cachePath(name) {
  return join(userFolders().cache, "assets", encodeURIComponent(name));
}

/** Those that the native client uses. */
function userFolders() {
  const { APPDATA, LOCALAPPDATA, XDG_CACHE_HOME, XDG_DATA_HOME } = process.env;
  const home = (path) => join(homedir(), path);
  const [data, cache] = {
    win32: [APPDATA || home("AppData/Roaming"), LOCALAPPDATA || home("AppData/Local")],
    darwin: [home("Library/Application Support"), home("Library/Caches")],
  }[process.platform] ?? [XDG_DATA_HOME || home(".local/share"), XDG_CACHE_HOME || home(".cache")];
  return { data: join(data, "coldflame"), cache: join(cache, "coldflame") };
}

/** The file appears whole or not at all, for its owner alone. If another process is first, its file stands. */
async function create(path, contents) {
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  const draft = `${path}.${randomUUID()}`;
  try {
    await writeFile(draft, contents, { mode: 0o600, flush: true });
    await link(draft, path);
  } catch (error) {
    if (error.code !== "EEXIST") throw error;
  } finally {
    await rm(draft, { force: true });
  }
}
