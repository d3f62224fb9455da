// The panel that shows the selection's values, and changes them.
import type { Edge, LevelShape, Pair, Triple } from '../level.ts';
import { byId } from '../ui/dom.ts';
import { footOf, objectMove, tripleOf } from './drags.ts';
import * as edits from './edits.ts';
import type { Edit } from './edits.ts';
import { Form } from './form.ts';
import type { Action } from './form.ts';
import * as graphs from './graph-edits.ts';
import { areaOf, mustBeDynamic } from './level-reader.ts';
import type { DraftLevel } from './level-reader.ts';
import { moveWaypoint } from './patrol-edits.ts';
import type { SelectedObject, Workspace } from './workspace.ts';

const AXES = ['x', 'y', 'z'];
/** An area that is limited to some heights begins with this range round its first corner's floor. */
const STOREY_METRES = 1;

function replaced<Numbers extends number[]>(
  numbers: Numbers,
  index: number,
  value: number,
): Numbers {
  return numbers.map((old, other) => (other === index ? value : old)) as Numbers;
}

export class Inspector {
  readonly form: Form;
  private readonly workspace: Workspace;

  constructor(workspace: Workspace) {
    this.workspace = workspace;
    this.form = new Form(byId('inspector'), (edit, field) => workspace.apply(edit, field));
  }

  refresh(): void {
    const { form, workspace } = this;
    const { subject, selected, part } = workspace;
    form.show(() => {
      if (selected) {
        this.showObject(selected);
      } else if (subject?.kind === 'spawn') {
        this.showSpawn(subject.index);
      } else if (subject) {
        this.showArea(subject.index);
      }
      if (subject) {
        const turn: Action[] = selected ? [['Turn', () => workspace.turn(1), 'R']] : [];
        form.actions(...turn, [
          `Remove ${(part ?? subject).kind}`,
          () => workspace.remove(),
          'Del',
        ]);
      }
    });
  }

  /**
   * Shows a point. A typed coordinate replaces one of the point as it is when the edit applies, and
   * `move` is also given the axis.
   */
  private point<Numbers extends Pair | Triple>(
    label: string,
    read: (level: DraftLevel) => Numbers,
    move: (to: Numbers, from: Numbers, axis: number) => Edit,
  ): void {
    const shown = read(this.workspace.level);
    this.form.numbers(
      label,
      shown.length === 2 ? ['x', 'z'] : AXES,
      shown,
      (axis, value) => (text, level) => {
        const from = read(level);
        return move(replaced(from, axis, value), from, axis)(text, level);
      },
    );
  }

  /** What stood on the ground still does when its x or z is typed. */
  private grounded(to: Triple, from: Triple, axis: number, ignored?: string): Triple {
    const { floors, followsGround } = this.workspace;
    return followsGround && axis !== 1 ? floors.carry(from, to, ignored) : to;
  }

  private showSpawn(index: number): void {
    this.form.heading(`Spawn ${index}`);
    this.point(
      'At',
      ({ spawns }) => spawns[index],
      (...move) => edits.moveSpawn(index, this.grounded(...move)),
    );
  }

  private showArea(index: number): void {
    const { form, workspace } = this;
    const { ring, y, cost } = areaOf(workspace.level.file.areas[index]);
    const path = ['areas', index];
    form.heading(`Area ${index}`);
    form.number('Cost', cost, (value) => edits.setValue([...path, 'cost'], value));
    form.checkbox('On every storey', !y, (everywhere) => {
      const floor =
        workspace.floors.storeys.at({ x: ring[0][0], y: 0, z: ring[0][1] }).at(0)?.y ?? 0;
      return everywhere
        ? edits.removeValue([...path, 'y'])
        : edits.setValue(
            [...path, 'y'],
            edits.rounded([floor - STOREY_METRES, floor + STOREY_METRES]),
          );
    });
    if (y) {
      // The other end gives way, so that the two can be typed in either order.
      form.numbers('Heights', ['from', 'to'], y, (end, value) =>
        edits.setValue(
          [...path, 'y'],
          end === 0 ? [value, Math.max(value, y[1])] : [Math.min(value, y[0]), value],
        ),
      );
    }
    const corner = workspace.part?.index;
    if (corner !== undefined) {
      form.heading(`Corner ${corner}`);
      this.point(
        'Corner',
        ({ file }) => areaOf(file.areas[index]).ring[corner],
        (to) => edits.moveAreaCorner(index, corner, to),
      );
    }
  }

  private showObject(selected: SelectedObject): void {
    const { form, workspace } = this;
    const { index, object, model } = selected;
    form.heading(object.sensor ? 'Sensor' : 'Object');
    form.text('Id', object.id, (id) => edits.setValue(['objects', index, 'id'], id));
    this.point(
      'At',
      ({ objects }) => objects[index].at,
      (to, from, axis) => {
        if (axis === 1) {
          return edits.moveObject(index, to);
        }
        const foot = tripleOf(footOf(workspace, selected));
        const shifted = replaced(foot, axis, foot[axis] + to[axis] - object.at[axis]);
        const rise = this.grounded(shifted, foot, axis, object.id)[1] - foot[1];
        return objectMove(workspace, index, replaced(to, 1, from[1] + rise));
      },
    );
    form.number('Yaw', object.yaw, (yaw) => edits.setYaw(index, yaw));
    if (model.edges.length === 0) {
      this.showDynamic(selected);
    }
    this.showModel(selected);
    this.showPart(selected);
  }

  private showDynamic({ index, object }: SelectedObject): void {
    const { form, workspace } = this;
    form.checkbox(
      'Dynamic',
      object.dynamic,
      (on) => edits.setDynamic(index, on),
      mustBeDynamic(object),
    );
    form.checkbox('Sensor', object.sensor, (on) =>
      edits.setDynamicKey(index, 'sensor', on || null),
    );
    if (!object.sensor) {
      form.optional('Lock', object.lock, 'none', (key) => edits.setDynamicKey(index, 'lock', key));
    }
    form.optional('Layer', object.layer, 'all', (layer) =>
      edits.setDynamicKey(index, 'layer', layer),
    );
    if (object.patrol) {
      form.heading('Patrol');
      form.number('Speed', object.patrol.speed, (speed) =>
        edits.setValue(['objects', index, 'patrol', 'speed'], speed),
      );
      form.actions([
        'Remove patrol',
        () => workspace.apply(edits.setDynamicKey(index, 'patrol', null)),
      ]);
    }
  }

  private showModel({ index, object, model }: SelectedObject): void {
    const { form, workspace } = this;
    const copies = workspace.level.objects.filter((other) => other.model === object.model).length;
    const about = `${model.name}: ${copies === 1 ? 'the only copy' : `all ${copies} copies follow`}`;
    form.heading('Model');
    form.note(model.name === null ? 'Given in place, for this object alone' : about);
    if (model.shape) {
      this.showShape(index, model.shape);
    }
    if (model.edges.length > 0 && !workspace.part) {
      form.note('Click a node or an edge to set it.');
    }
  }

  private showShape(index: number, { kind, size }: LevelShape): void {
    const { form, workspace } = this;
    const { models, objects } = workspace.level.file;
    const { model } = objects[index];
    const field = (label: string, key: string[], value: number) =>
      form.number(label, value, (next) => edits.setShapeKey(index, key, next));
    if (kind === 'box') {
      form.numbers('Size', AXES, size, (axis, value) =>
        edits.setShapeKey(index, ['box', axis], value),
      );
    } else if (kind === 'cylinder') {
      field('Radius', ['cylinder', 'radius'], size[0]);
      field('Height', ['cylinder', 'height'], size[1]);
    } else if ((model === undefined ? objects[index] : models[model]).outline) {
      field('Height', ['height'], size[1]);
    }
    form.actions([
      'Outline from bounding box',
      () => workspace.apply(edits.outlineFromBounds(index)),
    ]);
  }

  private showPart({ index: object, model }: SelectedObject): void {
    const { part } = this.workspace;
    if (!part) {
      return;
    }
    const { kind, index } = part;
    const label = kind[0].toUpperCase() + kind.slice(1);
    const modelIn = ({ models, objects }: DraftLevel) => models[objects[object].model];
    this.form.heading(`${label} ${index}`);
    if (kind === 'edge') {
      this.showEdge(object, index, model.edges[index]);
    } else if (kind === 'node') {
      this.point(
        label,
        (level) => modelIn(level).nodes[index],
        (to) => graphs.moveNode(object, index, to),
      );
    } else if (kind === 'corner') {
      this.point(
        label,
        (level) => (modelIn(level).shape as LevelShape).outline[index],
        (to) => edits.changeOutline(object, edits.moveCorner(index, to)),
      );
    } else {
      this.point(
        label,
        ({ objects }) => objects[object].patrol?.points[index] as Triple,
        (...move) => moveWaypoint(object, index, this.grounded(...move)),
      );
    }
  }

  private showEdge(object: number, index: number, edge: Edge): void {
    const { form, workspace } = this;
    const set =
      <Key extends Exclude<keyof Edge, 'from' | 'to'>>(key: Key) =>
      (value: Edge[Key]) =>
        graphs.setEdgeKey(object, index, key, value);
    form.choice('Kind', ['walk', 'jump', 'drop', 'climb'], edge.kind, set('kind'));
    form.checkbox('Passable', edge.passable, set('passable'));
    form.checkbox('One way', edge.one_way, set('one_way'));
    form.optional('Lock', edge.lock, 'none', set('lock'));
    form.optional('Speed', edge.speed, 'own', set('speed'));
    form.number('Cost', edge.cost, set('cost'));
    form.optional('Largest radius', edge.max_radius, 'any', set('max_radius'));
    if (edge.kind !== 'jump' && edge.kind !== 'drop') {
      form.choice('Bypass', ['none', 'left', 'right', 'both'], edge.bypass, set('bypass'));
    }
    if (edge.bypass !== 'none') {
      form.number('Bypass width', edge.bypass_width, set('bypass_width'));
    }
    form.actions(
      ['Split', () => workspace.apply(graphs.splitEdge(object, index))],
      ['Reverse', () => workspace.apply(graphs.reverseEdge(object, index))],
    );
  }
}
