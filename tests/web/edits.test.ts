// The editor's changes to a world file's text, and the level that it reads from that text.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import * as edits from '../../client/web/viewer/src/editor/edits.ts';
import * as graphs from '../../client/web/viewer/src/editor/graph-edits.ts';
import {
  valueAt,
  withItem,
  withoutValue,
  withValue,
} from '../../client/web/viewer/src/editor/json-text.ts';
import { LevelReader } from '../../client/web/viewer/src/editor/level-reader.ts';
import * as patrols from '../../client/web/viewer/src/editor/patrol-edits.ts';
import type { Level, LevelShape, Pair, Triple } from '../../client/web/viewer/src/level.ts';
import { given, listen } from './programs.ts';

const WORLD = `{
  "ground": [{"rect": [0,0,  2e1,20.0]}],
  "models": {
    "hut": {"outline": [[0,0], [4.0,0], [4.0,2.00005], [0,2]], "height": 3},
    "way": {"graph": {"nodes": [[0, 0, 0], [1.0, 0, 0], [2.00, 0, 0]],
                      "edges": [{"from":0, "to":1, "cost":2.50}, {"from":1, "to":2, "bypass":"left"}]}}
  },
  "objects": [
    {"id": "hut", "model": "hut", "at": [5, 5]},
    {"id": "way", "model": "way", "at": [9.00001,0,9]},
    {"id": "cart", "box": [1, 1, 1], "patrol": {"points": [[1, 1], [4, 0, 1]], "speed": 1}}
  ],
  "areas": [{"rect": [0,0,2.0,2], "cost": 2}]
}
`;
const [HUT, WAY, CART] = [0, 1, 2];
const GRAPH = ['models', 'way', 'graph'];
const SETTINGS = { name: null, radius: 0.4, radii: [0.4], zone: 0, height: 1.8, ground: [] };

/** Applies edits in turn, in a world whose level file brings one spawn. */
function edited(text: string, ...changes: edits.Edit[]): string {
  const reader = new LevelReader('{}', {
    ...SETTINGS,
    models: [],
    objects: [],
    areas: [],
    spawns: [[7, 0, 7]],
  });
  return changes.reduce((before, edit) => edit(before, reader.read(before)), text);
}

test('an edit changes only its own bytes', () => {
  const cases: [edits.Edit, ...[string, string][]][] = [
    [edits.moveObject(HUT, [6.00004, 0, 7]), ['[5, 5]', '[6, 0, 7]']],
    [edits.moveObject(WAY, [9.00001, 0, 3]), ['01,0,9]', '01,0,3]']],
    [edits.changeOutline(HUT, edits.moveCorner(0, [-1, 0])), ['[[0,0]', '[[-1,0]']],
    [edits.changeOutline(HUT, edits.addCorner(1, [2, -1])), ['[4.0,0]', '[2, -1], [4.0,0]']],
    [edits.changeOutline(HUT, edits.removeCorner(0)), ['[[0,0], ', '[']],
    [edits.moveAreaCorner(0, 0, [1, 0]), ['[0,0,2.0', '[1,0,2.0']],
    [
      graphs.reverseEdge(WAY, 1),
      ['"from":1, "to":2, "bypass":"left"', '"from":2, "to":1, "bypass":"right"'],
    ],
    [
      graphs.removeEdge(WAY, 1),
      [', [2.00, 0, 0]', ''],
      [', {"from":1, "to":2, "bypass":"left"}', ''],
    ],
    [
      graphs.removeNode(WAY, 0),
      ['[0, 0, 0], ', ''],
      ['{"from":0, "to":1, "cost":2.50}, {"from":1, "to":2', '{"from":0, "to":1'],
    ],
    [
      graphs.addEdge(WAY, [2, 0, 0], [2, 0, 3]),
      ['[2.00, 0, 0]', '$&, [2, 0, 3]'],
      ['"left"}', '$&, {"from": 2, "to": 3}'],
    ],
    [
      graphs.splitEdge(WAY, 0),
      ['[2.00, 0, 0]', '$&, [0.5, 0, 0]'],
      ['"to":1', '"to":3'],
      ['"left"}', '$&, {"from": 3, "to": 1, "cost": 2.5}'],
    ],
  ];
  for (const text of [WORLD, `\uFEFF${WORLD.replaceAll('\n', '\r\n')}`]) {
    for (const [edit, ...changes] of cases) {
      assert.equal(
        edited(text, edit),
        changes.reduce((rest, [old, next]) => rest.replace(old, next), text),
      );
    }
    const added = edited(text, edits.addObject('"quoted"', { model: 'hut' }, [1, 0, 1]));
    assert.equal(/[^\r]\n/.test(added), /[^\r]\n/.test(text));
    assert.equal(edited(added, edits.removeValue(['objects', 3])), text);
  }
});

test('lists and tables are made when missing, and emptied in any order', () => {
  const made = withValue(withValue('{"a": {}}', ['b', -1], 1), ['a', '__proto__', 'd'], [2]);
  assert.deepEqual(JSON.parse(made), JSON.parse('{"a": {"__proto__": {"d": [2]}}, "b": [1]}'));
  assert.equal(withItem('[\n  1,\n  3\n]', [], 1, 2), '[\n  1,\n  2,\n  3\n]');
  for (const order of [
    [0, 0, 0],
    [2, 1, 0],
    [1, 1, 0],
  ]) {
    assert.equal(
      order.reduce((text, index) => withoutValue(text, [index]), '[1 , 2,3 ]'),
      '[]',
    );
  }
});

test('a patrol moves with its object, which stays when the patrol goes', () => {
  const moved = edited(WORLD, edits.moveObject(CART, [2, 0, 3]));
  assert.deepEqual(valueAt(moved, ['objects', CART, 'patrol', 'points']), [
    [2, 0, 3],
    [5, 0, 3],
  ]);
  assert.deepEqual(valueAt(edited(moved, patrols.removeWaypoint(CART, 1)), ['objects', CART]), {
    id: 'cart',
    box: [1, 1, 1],
    at: [2, 0, 3],
    dynamic: true,
  });
});

test("a patrol's new stop replaces the bends of its old way back", () => {
  const overHill = ([ax, , az]: Triple, [bx, , bz]: Triple): Triple[] =>
    ax < 5 !== bx < 5 ? [[5, 2, az + ((bz - az) * (5 - ax)) / (bx - ax)]] : [];
  const stop = (at: Triple) => patrols.extendPatrol(CART, at, overHill);
  const text = edited(WORLD, stop([8, 0, 1]), stop([9, 0, 7]));
  assert.equal(
    JSON.stringify(valueAt(text, ['objects', CART, 'patrol', 'points'])),
    '[[1,1],[4,0,1],[5,2,1],[8,0,1],[9,0,7],[5,2,4]]',
  );
});

test('a new list is indented as the file is', () => {
  for (const step of ['    ', '\t']) {
    assert.equal(
      withValue(`{\n${step}"a": 1\n}`, ['b', -1], 2),
      `{\n${step}"a": 1,\n${step}"b": [\n${step}${step}2\n${step}]\n}`,
    );
  }
});

test('an edge that is drawn over others adds only what is missing', () => {
  for (const [from, to] of [
    [1, 0],
    [0, 1],
    [2, 0],
    [1.5, 0.5],
  ]) {
    assert.equal(edited(WORLD, graphs.addEdge(WAY, [from, 0, 0], [to, 0, 0])), WORLD);
  }
  const edges = (edit: edits.Edit) =>
    (valueAt(edited(WORLD, edit), [...GRAPH, 'edges']) as { from: number; to: number }[])
      .map(({ from, to }) => `${from}-${to}`)
      .join();
  assert.equal(edges(graphs.addEdge(WAY, [0, 0, 0], [5, 0, 0])), '0-1,1-2,2-3');
  assert.equal(edges(graphs.addEdge(WAY, [0.5, 0, 0], [0.5, 0, 4])), '0-3,1-2,3-1,3-4');
});

test('a graph goes with its last edge, unless it is all of the model', () => {
  assert.throws(() => edited(WORLD, graphs.removeNode(WAY, 1)), /all that the model has/);
  assert.equal(
    edited(WORLD, graphs.addEdge(HUT, [-3, 0, 0], [3, 0, 0]), graphs.removeEdge(HUT, 0)),
    WORLD,
  );
});

test('a drop has no bypass, and can be made two-way', () => {
  const edge = (text: string) => valueAt(text, [...GRAPH, 'edges', 1]);
  const drop = edited(WORLD, graphs.setEdgeKey(WAY, 1, 'kind', 'drop'));
  assert.deepEqual(edge(drop), { from: 1, to: 2, kind: 'drop' });
  const twoWay = edited(drop, graphs.setEdgeKey(WAY, 1, 'one_way', false));
  assert.deepEqual(edge(twoWay), { from: 1, to: 2, kind: 'drop', one_way: false });
  assert.equal(edited(twoWay, graphs.setEdgeKey(WAY, 1, 'one_way', true)), drop);
});

test("a first spawn keeps those of the level file, which the world file's would replace", () => {
  assert.deepEqual(valueAt(edited(WORLD, edits.addSpawn([1, 0, 1])), ['spawns']), [
    [7, 0, 7],
    [1, 0, 1],
  ]);
});

test('the page reads the example worlds as the server does', async (context) => {
  const folder = join(given('WEND_SOURCE'), 'docs/examples');
  // The server puts an outline's corners in its own order, and gives a cylinder more of them.
  const corners = (ring: Pair[]) => ring.map(String).sort();
  const shapeOf = ({ kind, size, outline }: LevelShape) => [
    kind,
    size,
    kind !== 'cylinder' && corners(outline),
  ];
  const contents = ({ objects, models, areas, spawns }: Level) => ({
    objects: objects.map(({ model, yaw, ...object }) => {
      const { shape, ...rest } = models[model];
      return { ...object, ...rest, yaw: (yaw + 360) % 360, shape: shape && shapeOf(shape) };
    }),
    areas: areas.map((area) => ({ ...area, ring: corners(area.ring) })),
    spawns,
  });
  for (const name of ['banks.json', 'doors.json', 'marsh.json']) {
    const { page } = await listen(context, 'edit', join(folder, name));
    const { file } = (await (await fetch(`${page}edit/file`)).json()) as { file: string };
    const body = readFileSync(join(folder, name), 'utf8');
    const level = (await (
      await fetch(`${page}edit/level?file=${file}`, { method: 'POST', body })
    ).json()) as Level;
    assert.deepEqual(contents(new LevelReader(body, level).read(body)), contents(level));
  }
});

test('an outline takes the place of a mesh with all its keys', () => {
  const text =
    '{"objects": [{"id": "hut", "mesh": "hut.obj", "scale": 2, "up": "z", "at": [0, 0, 0]}]}';
  const shape: LevelShape = {
    kind: 'outline',
    size: [0, 3, 0],
    outline: [
      [0, 0],
      [1, 0],
      [0, 1],
    ],
  };
  const object = {
    id: 'hut',
    model: 0,
    yaw: 0,
    dynamic: false,
    sensor: false,
    lock: null,
    layer: null,
    patrol: null,
  };
  const reader = new LevelReader(text, {
    ...SETTINGS,
    models: [{ name: null, shape, nodes: [], edges: [] }],
    objects: [{ ...object, at: [0, 0, 0] }],
    areas: [],
    spawns: [],
  });
  const changed = edits.changeOutline(0, edits.moveCorner(1, [2, 0]))(text, reader.read(text));
  assert.deepEqual(valueAt(changed, ['objects', 0]), {
    id: 'hut',
    at: [0, 0, 0],
    outline: [
      [0, 0],
      [2, 0],
      [0, 1],
    ],
    height: 3,
  });
});
