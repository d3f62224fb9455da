// The panel that shows the selection's values, and changes them.
import type { Edge, LevelShape, Triple } from '../level.ts';
import { button, byId, checkbox, choice, element, row } from '../ui/dom.ts';
import type { Workspace, Selected } from './workspace.ts';
import * as edits from './edits.ts';

/** An empty field is NaN. */
function numberInput(label: string, value: number | null, change: (value: number) => unknown) {
  const input = element('input', {
    type: 'number',
    step: 'any',
    value: String(value ?? ''),
    ariaLabel: label,
  });
  input.onchange = () => change(input.valueAsNumber);
  return input;
}

function tripleRow(label: string, triple: Triple, change: (triple: Triple) => unknown) {
  const inputs = [...'xyz'].map((name, axis) =>
    numberInput(`${label} ${name}`, triple[axis], (value) => {
      change(triple.map((old, other) => (other === axis ? value || 0 : old)) as Triple);
    }),
  );
  return row(label, ...inputs);
}

function group(title: string, ...children: (HTMLElement | false)[]): HTMLElement {
  return element('div', { className: 'group' }, element('h4', {}, title), ...children);
}

function actions(...buttons: HTMLElement[]): HTMLElement {
  return element('div', { className: 'actions' }, ...buttons);
}

/** Removes the selected part, or with none, the selected object. */
export function removeSelection(workspace: Workspace): void {
  const { selected } = workspace;
  if (!selected) {
    return;
  }
  const {
    object: { id },
    model: { shape },
    part,
  } = selected;
  let edit = edits.removeObject(id);
  if (part?.kind === 'node') {
    edit = edits.removeNode(id, part.index);
  } else if (part?.kind === 'edge') {
    edit = edits.removeEdge(id, part.index);
  } else if (part && shape) {
    edit = edits.setOutline(
      id,
      shape.outline.filter((_, i) => i !== part.index),
      shape.size[1],
    );
  }
  void workspace.apply(edit).then((done) => done && workspace.select(part && id));
}

function objectRows(workspace: Workspace, { object, model }: Selected): (HTMLElement | false)[] {
  const { id } = object;
  const name = element('input', { type: 'text', value: id });
  name.onchange = async () => {
    const wanted = name.value;
    if (await workspace.apply(edits.setObjectKey(id, 'id', wanted))) {
      workspace.select(wanted);
    }
  };
  const set = (key: 'yaw' | 'dynamic', value: number | boolean) =>
    void workspace.apply(edits.setObjectKey(id, key, value || undefined));
  return [
    row('Id', name),
    tripleRow('At', object.at, (to) => workspace.apply(edits.moveObject(id, object.at, to))),
    row(
      'Yaw',
      numberInput('Yaw', object.yaw, (yaw) => set('yaw', yaw)),
    ),
    model.nodes.length === 0 &&
      row(
        'Dynamic',
        checkbox(object.dynamic, (dynamic) => set('dynamic', dynamic)),
      ),
  ];
}

function shapeRows(workspace: Workspace, id: string, shape: LevelShape): HTMLElement[] {
  const set = (key: string[], value: number | Triple) =>
    workspace.apply(edits.setShapeKey(id, key, value));
  const field = (label: string, key: string[], value: number) =>
    row(
      label,
      numberInput(label, value, (next) => set(key, next || 0)),
    );
  const rows = {
    box: () => [tripleRow('Size', shape.size, (size) => set(['box'], size))],
    cylinder: () => [
      field('Radius', ['cylinder', 'radius'], shape.size[0]),
      field('Height', ['cylinder', 'height'], shape.size[1]),
    ],
    outline: () => [field('Height', ['height'], shape.size[1])],
  };
  return [
    ...(edits.hasShapeKey(workspace.draft.text, id, shape.kind) ? rows[shape.kind]() : []),
    actions(
      button(
        'Outline from bounding box',
        () => void workspace.apply(edits.outlineFromBounds(id, shape)),
      ),
    ),
  ];
}

function edgeRows(
  workspace: Workspace,
  id: string,
  index: number,
  edge: Edge,
): (HTMLElement | false)[] {
  const set = <Key extends keyof Edge>(key: Key, value: Edge[Key]) =>
    void workspace.apply(edits.setEdgeKey(id, index, key, value));
  const limit = numberInput('Largest radius', edge.max_radius, (value) =>
    set('max_radius', Number.isNaN(value) ? null : value),
  );
  limit.placeholder = 'any';
  return [
    row(
      'Passable',
      checkbox(edge.passable, (value) => set('passable', value)),
    ),
    row(
      'One way',
      checkbox(edge.one_way, (value) => set('one_way', value)),
    ),
    row(
      'Bypass',
      choice(['none', 'left', 'right', 'both'], edge.bypass, (side) =>
        set('bypass', side as Edge['bypass']),
      ),
    ),
    edge.bypass !== 'none' &&
      row(
        'Bypass width',
        numberInput('Bypass width', edge.bypass_width, (width) => set('bypass_width', width || 0)),
      ),
    row('Largest radius', limit),
    actions(
      button('Split', () => void workspace.apply(edits.splitEdge(id, index))),
      button('Reverse', () => void workspace.apply(edits.reverseEdge(id, index))),
    ),
  ];
}

function sections(workspace: Workspace, selected: Selected): (HTMLElement | false)[] {
  const { object, model, part } = selected;
  const copies = workspace.draft.level.objects.filter(
    (other) => other.model === object.model,
  ).length;
  const about = `${model.name}: ${copies === 1 ? 'the only copy' : `all ${copies} copies follow`}`;
  const moveNode = (index: number, to: Triple) =>
    workspace.apply(edits.moveNode(object.id, index, to));
  return [
    element('h4', {}, 'Object'),
    ...objectRows(workspace, selected),
    group(
      'Model',
      element('p', {}, model.name === null ? 'Given in place, for this object alone' : about),
      ...(model.shape ? shapeRows(workspace, object.id, model.shape) : []),
      model.edges.length > 0 && !part && element('p', {}, 'Click a node or an edge to set it.'),
    ),
    part?.kind === 'node' &&
      group(
        `Node ${part.index}`,
        tripleRow('Node', model.nodes[part.index], (to) => moveNode(part.index, to)),
      ),
    part?.kind === 'edge' &&
      group(
        `Edge ${part.index}`,
        ...edgeRows(workspace, object.id, part.index, model.edges[part.index]),
      ),
    actions(button(`Remove ${part?.kind ?? 'object'}`, () => removeSelection(workspace), 'Del')),
  ];
}

export function showInspector(workspace: Workspace): void {
  const panel = byId('inspector');
  const controls = () => [...panel.querySelectorAll<HTMLElement>('input, select')];
  const focused = controls().findIndex((control) => control === document.activeElement);
  const { selected } = workspace;
  panel.hidden = !selected;
  panel.replaceChildren(
    ...(selected ? sections(workspace, selected) : []).filter((child) => child !== false),
  );
  // Tab goes from field to field, although each change rebuilds them.
  const again = controls()[focused] as HTMLElement | undefined;
  again?.focus();
  if (again instanceof HTMLInputElement) {
    again.select();
  }
}
