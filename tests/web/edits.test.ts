// The editor's changes to a world file's text.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as edits from '../../client/web/viewer/src/editor/edits.ts';
import { valueAt, withoutValue, withValue } from '../../client/web/viewer/src/editor/json-text.ts';

const WORLD = `{
  "ground": [{"rect": [0,0,  2e1,20.0]}],
  "models": {
    "hut": {"box": [4, 3, 2]},
    "way": {"graph": {"nodes": [[0, 0, 0], [1, 0, 0], [2, 0, 0]],
                      "edges": [{"from": 0, "to": 1}, {"from": 1, "to": 2, "bypass": "left"}]}}
  },
  "objects": [
    {"id": "hut", "model": "hut", "at": [5, 5]},
    {"id": "way", "model": "way", "at": [9, 0, 9]},
    {"id": "cart", "box": [1, 1, 1], "patrol": {"points": [[1, 1], [4, 0, 1]], "speed": 1}}
  ]
}
`;

test('an edit changes only its own bytes', () => {
  for (const text of [WORLD, `\uFEFF${WORLD.replaceAll('\n', '\r\n')}`]) {
    assert.equal(
      edits.moveObject('hut', [5, 0, 5], [6.00004, 0, 7])(text),
      text.replace('[5, 5]', '[6, 0, 7]'),
    );
    const added = edits.addObject('"quoted"', 'hut', [1, 0, 1])(text);
    assert.equal(/[^\r]\n/.test(added), /[^\r]\n/.test(text));
    assert.equal(edits.removeObject('"quoted"')(added), text);
  }
});

test('lists and tables are made when missing, and emptied in any order', () => {
  const made = withValue(withValue('{"a": {}}', ['b', -1], 1), ['a', '__proto__', 'd'], [2]);
  assert.deepEqual(JSON.parse(made), JSON.parse('{"a": {"__proto__": {"d": [2]}}, "b": [1]}'));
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

test('a patrol moves with its object', () => {
  const moved = edits.moveObject('cart', [1, 0, 1], [2, 0, 3])(WORLD);
  assert.deepEqual(valueAt(moved, ['objects', 2, 'patrol', 'points']), [
    [2, 3],
    [5, 0, 3],
  ]);
});

test('graph edits keep the edges between the same places', () => {
  const graph = (edit: edits.Edit) => valueAt(edit(WORLD), ['models', 'way', 'graph']);
  assert.deepEqual(graph(edits.removeNode('way', 0)), {
    nodes: [
      [1, 0, 0],
      [2, 0, 0],
    ],
    edges: [{ from: 0, to: 1, bypass: 'left' }],
  });
  assert.deepEqual(graph(edits.splitEdge('way', 1)), {
    nodes: [
      [0, 0, 0],
      [1, 0, 0],
      [2, 0, 0],
      [1.5, 0, 0],
    ],
    edges: [
      { from: 0, to: 1 },
      { from: 1, to: 3, bypass: 'left' },
      { from: 3, to: 2, bypass: 'left' },
    ],
  });
  const edge = (edit: edits.Edit) => valueAt(edit(WORLD), ['models', 'way', 'graph', 'edges', 1]);
  assert.deepEqual(edge(edits.reverseEdge('way', 1)), { from: 2, to: 1, bypass: 'right' });
  assert.deepEqual(edge(edits.setEdgeKey('way', 1, 'bypass', 'none')), { from: 1, to: 2 });
  assert.throws(() => edits.removeNode('way', 1)(WORLD), /all that the model has/);
  const passage = edits.addEdge('hut', [-3, 0, 0], [3, 0, 0])(WORLD);
  assert.equal(edits.removeEdge('hut', 0)(passage), WORLD);
});

test('edits keep kinds, locks and layers, and a drop can be made two-way', () => {
  const path = ['models', 'way', 'graph', 'edges', 0];
  const drop = { from: 0, to: 1, kind: 'drop', speed: 5, lock: 3, cost: 2 };
  let text = withValue(withValue(WORLD, path, drop), ['objects', 0, 'layer'], 4);
  text = edits.moveObject('hut', [5, 0, 5], [6, 0, 7])(edits.removeEdge('way', 1)(text));
  assert.equal(valueAt(text, ['objects', 0, 'layer']), 4);
  text = edits.setEdgeKey('way', 0, 'one_way', false)(text);
  assert.deepEqual(valueAt(text, path), { ...drop, one_way: false });
  assert.deepEqual(valueAt(edits.setEdgeKey('way', 0, 'one_way', true)(text), path), drop);
});

test('an outline takes the place of a mesh with all its keys', () => {
  const mesh = withValue(WORLD, ['models', 'hut'], { mesh: 'hut.obj', scale: 2, up: 'z' });
  const outline: [number, number][] = [
    [0, 0],
    [1, 0],
    [0, 1],
  ];
  assert.deepEqual(valueAt(edits.setOutline('hut', outline, 3)(mesh), ['models', 'hut']), {
    outline,
    height: 3,
  });
});
