/**
 * Small real projects. Each has a failing test, which passes once `wrold` is spelled right in the file `source`, and a
 * server that answers with a greeting.
 */
const node = (install: string, run: string, more = {}) => ({
  install,
  test: `${run} test`,
  serve: `${run} start`,
  source: 'greeting.ts',
  files: {
    '.gitignore': 'node_modules\n.yarn\n.pnp.*\n',
    'package.json': JSON.stringify({
      name: 'app',
      private: true,
      scripts: { test: 'tsx check.ts', start: 'tsx server.ts' },
    }),
    'greeting.ts': "import { greet } from 'tiny';\nexport const greeting: string = greet('wrold');\n",
    'check.ts':
      "import assert from 'node:assert';\nimport { greeting } from './greeting';\nassert.equal(greeting, 'Hello, world');\n",
    'server.ts': `import { createServer } from 'node:http';
import { greeting } from './greeting';
createServer((_, response) => response.end(greeting)).listen(0);
`,
    ...more,
  },
});

const HTTP_HEAD = String.raw`HTTP/1.0 200 OK\r\n\r\n`;

export const PROJECTS = {
  npm: node('npm install tiny', 'npm'),
  pnpm: node('pnpm add tiny', 'pnpm'),
  'Yarn 1': node('yarn add tiny', 'yarn'),
  'Yarn 4': node('berry add tiny', 'berry', { 'yarn.lock': '' }),
  Python: {
    install: 'python3 -m venv .venv && .venv/bin/pip install tiny',
    test: '.venv/bin/python -m unittest',
    serve: '.venv/bin/python -u app.py',
    source: 'app.py',
    files: {
      '.gitignore': '.venv\n__pycache__\n',
      'app.py': `from http.server import BaseHTTPRequestHandler, HTTPServer
from tiny import greet

def greeting():
    return greet("wrold")

class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(greeting().encode())

if __name__ == "__main__":
    HTTPServer(("127.0.0.1", 0), Handler).serve_forever()
`,
      'test_app.py': `import multiprocessing, unittest
from app import greeting

class Greeting(unittest.TestCase):
    def test_in_another_process(self):
        with multiprocessing.Manager() as manager, manager.Pool(1) as pool:
            self.assertEqual(pool.apply(greeting), "Hello, world")
`,
    },
  },
  Rust: {
    install: 'cargo add tiny@1 && cargo fetch',
    test: 'cargo test',
    serve: 'cargo run',
    // Cargo reads the repository through libgit2, and not through git.
    beside: 'cargo fix --allow-dirty',
    source: 'src/main.rs',
    files: {
      '.gitignore': 'target\n',
      'Cargo.toml': '[package]\nname = "app"\nversion = "0.1.0"\nedition = "2021"\n',
      'src/main.rs': `use std::io::{Read, Write};

fn greeting() -> String { tiny::greet("wrold") }

fn main() -> std::io::Result<()> {
    for stream in std::net::TcpListener::bind("127.0.0.1:0")?.incoming() {
        let mut stream = stream?;
        let _ = stream.read(&mut [0; 4096])?;
        write!(stream, "${HTTP_HEAD}{}", greeting())?;
    }
    Ok(())
}

#[test]
fn greets() { assert_eq!(greeting(), "Hello, world"); }
`,
    },
  },
  C: {
    install: 'make',
    test: 'make test',
    serve: './app serve',
    source: 'app.c',
    files: {
      '.gitignore': '/app\n',
      Makefile: 'app: app.c\n\tcc -g -fsanitize=address -o app app.c\ntest: app\n\t./app\n',
      'app.c': `#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static const char *greeting = "Hello, wrold";

int main(int argc, char **argv) {
  if (argc == 1) return strcmp(greeting, "Hello, world") != 0;
  int server = socket(AF_INET, SOCK_STREAM, 0), client;
  char request[4096];
  listen(server, 8);
  while ((client = accept(server, NULL, NULL)) >= 0) {
    if (read(client, request, sizeof request) > 0) dprintf(client, "${HTTP_HEAD}%s", greeting);
    close(client);
  }
}
`,
    },
  },
};
