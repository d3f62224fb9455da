"""`npm pack` gives a web client that works in an empty project."""

import json

from packages import BUILD, ROOT, VERSION, PackageTest

WEB = ROOT / "client/web"
GAME = """
import { Client, type Point } from 'wend-client';
import WebSocket from 'ws';

const client = new Client({ url: 'URL', WebSocket });
const frames = setInterval(() => client.poll(), 20);
client.on('arrived', (event) => {
  const at: Point = event.at;
  console.log(JSON.stringify(at));
  clearInterval(frames);
  client.close();
});
await client.move(await client.join({ start: { x: 1, z: 1 } }), { x: 2, z: 1 });
"""


class Npm(PackageTest):
    def test_a_typescript_game_installs_it_and_walks(self):
        source = self.unpack_source() / "client/web"
        (source / "node_modules").symlink_to(WEB / "node_modules")
        self.execute("npm", "pack", "--pack-destination", self.folder, cwd=source)

        game = self.folder / "game"
        game.mkdir()
        (game / "package.json").write_text('{"type": "module"}')
        tools = json.loads((WEB / "package.json").read_text())["devDependencies"]
        self.execute("npm", "install", "--prefer-offline", "--no-audit", "--ignore-scripts",
                     self.folder / f"wend-client-{VERSION}.tgz",
                     *(f"{name}@{tools[name]}" for name in ("ws", "@types/ws", "@types/node")),
                     cwd=game)
        self.assertIn("MIT", (game / "node_modules/wend-client/dist/LICENSE").read_text())

        port = self.serve(BUILD / "server/wend")["http_port"]
        (game / "game.ts").write_text(GAME.replace("URL", f"ws://127.0.0.1:{port}/ws"))
        self.execute(WEB / "node_modules/.bin/tsc", "--strict", "--module", "nodenext", "game.ts",
                     cwd=game)
        arrival = json.loads(self.execute("node", "game.js", cwd=game))
        self.assertEqual(arrival, {"x": 2, "y": 0, "z": 1})
