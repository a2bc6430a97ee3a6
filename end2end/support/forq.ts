import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { stripVTControlCharacters } from "node:util";

const PROGRAM = resolve(import.meta.dirname, "..", process.env.FORQ_BIN || "../target/debug/forq");

/** What an agent does in each stage, as shell scripts. */
export interface Agent {
  reproduce: string;
  fix: string;
  /** More keys for `actions` in forq.yml. Without them, the agent gets one attempt. */
  search?: string;
}

/** The real binary, with a folder of its own and none of the tester's settings. */
export class Forq {
  readonly folder = mkdtempSync(join(tmpdir(), "forq-e2e-"));
  /** The sign-in link that the server printed. */
  link = "";
  stderr = "";
  #server?: ChildProcess;

  readonly #env = {
    PATH: [join(this.folder, "bin"), process.env.PATH].join(delimiter),
    HOME: process.env.HOME,
    FORQ_BWRAP: process.env.FORQ_BWRAP,
    FORQ_DATA_DIR: join(this.folder, "data"),
    COVEN_HOME: join(this.folder, "coven"),
    GIT_CONFIG_GLOBAL: "/dev/null",
  };

  url(path: string): string {
    return new URL(path, this.link).href;
  }

  /** `pace` is how long the scripted model takes over each reply, in milliseconds. */
  demoFromTriage(pace = 0): Promise<void> {
    return this.#start(["demo", "--listen", "127.0.0.1:0", "--pace", String(pace)]);
  }

  /** The demo, with a link that skips its triage and leads to the queue. */
  async demo(pace = 0): Promise<void> {
    await this.demoFromTriage(pace);
    this.link = this.link.replace(/triage$/, "queue");
  }

  /** A second start takes the first one's port. */
  serve(settings: Record<string, string> = {}): Promise<void> {
    Object.assign(this.#env, settings);
    return this.#start(["serve", "--listen", this.link ? new URL(this.link).host : "127.0.0.1:0"]);
  }

  async #start(args: string[]): Promise<void> {
    const server = spawn(PROGRAM, args, { env: this.#env, stdio: ["ignore", "pipe", "pipe"] });
    await once(server, "spawn");
    this.#server = server;
    server.stderr.on("data", (chunk) => {
      this.stderr += chunk;
    });
    for await (const line of createInterface(server.stdout)) {
      const link = stripVTControlCharacters(line).match(/http\S+token=\S+/);
      if (link) {
        this.link = link[0];
        return;
      }
    }
    throw new Error(`forq printed no sign-in link:\n${this.stderr}`);
  }

  async stop(): Promise<void> {
    const server = this.#server;
    if (server?.exitCode === null && server.kill("SIGINT")) await once(server, "exit");
  }

  async remove(): Promise<void> {
    await this.stop();
    // overlayfs leaves folders that even their owner cannot enter.
    execFileSync("chmod", ["-R", "u+rwX", this.folder]);
    rmSync(this.folder, { recursive: true });
  }

  write(path: string, content: string): string {
    const file = join(this.folder, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, content, { mode: path.startsWith("bin/") ? 0o755 : 0o644 });
    return file;
  }

  run(...args: string[]): string {
    return execFileSync(PROGRAM, args, { env: this.#env, encoding: "utf8", stdio: "pipe" });
  }

  git(repository: string, ...args: string[]): string {
    const identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"];
    const command = ["-C", repository, ...identity, ...args];
    return execFileSync("git", command, { env: this.#env, encoding: "utf8" });
  }

  /** A repository whose `double` is wrong. Without an agent it has forq's own, which has no key. */
  repository(agent?: Agent): string {
    const path = join(this.folder, "sums");
    this.write("sums/sums.py", "def double(n):\n    return n + 2\n");
    this.write("sums/test_sums.py", unitTest("test_two", "double(2), 4"));
    const search = agent?.search ?? "strategy: single-shot";
    const actions = agent ? `actions: { agent: script, ${search} }\n` : "";
    this.write("sums/forq.yml", `test: { command: python3 -m unittest }\n${actions}`);
    this.git(path, "init", "--quiet", "--initial-branch=main");
    this.git(path, "add", ".");
    this.git(path, "commit", "--quiet", "--message=Start");

    if (agent) {
      const stages = `case $FORQ_STAGE in\nreproduce)\n${agent.reproduce}\n;;\nfix)\n${agent.fix}\n;;\nesac`;
      this.write("bin/script-agent", `#!/bin/sh\n${stages}\n`);
      const adapter = { id: "script", label: "-", executable: "script-agent", install_hint: "-" };
      this.write("coven/adapters/script.json", JSON.stringify({ adapters: [adapter] }));
    }
    return path;
  }
}

export function unitTest(name: string, equal: string): string {
  return `import unittest
from sums import double

class Double(unittest.TestCase):
    def ${name}(self):
        self.assertEqual(${equal})
`;
}

/** A shell command that writes a file. */
export function writes(path: string, content: string): string {
  return `cat > ${path} <<'END'\n${content.trimEnd()}\nEND\n`;
}

export const REPRODUCES =
  writes("test_five.py", unitTest("test_five", "double(5), 10")) +
  writes(".forq/repro.sh", "python3 -m unittest test_five");

export const FIXES = writes("sums.py", "def double(n):\n    return n * 2");
