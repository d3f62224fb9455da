// What the editor can do to a world file's objects, spawns and areas, each known by its index.
import { rectangle } from '../geometry.ts';
import type { LevelShape, Pair, Triple } from '../level.ts';
import { valueAt, withItem, withoutValue, withValue } from './json-text.ts';
import type { Path } from './json-text.ts';
import { areaOf } from './level-reader.ts';
import type { DraftLevel } from './level-reader.ts';
import { boundsOf } from './rings.ts';

/** Takes the file's text with the level that it describes, and returns the next text. */
export type Edit = (text: string, level: DraftLevel) => string;

export const SHAPE_KEYS = ['box', 'cylinder', 'outline', 'height', 'mesh', 'scale', 'up'];

/** Rounds to millimetres. A number that is as good as its `old` one stays as that was written. */
export function rounded<Numbers extends number[]>(numbers: Numbers, old: number[] = []): Numbers {
  return numbers.map((value, index) =>
    Math.abs(value - old[index]) < 0.0005 ? old[index] : Math.round(value * 1000) / 1000 + 0,
  ) as Numbers;
}

export function withPoint(text: string, path: Path, point: number[]): string {
  return withValue(text, path, rounded(point, valueAt(text, path) as number[] | undefined));
}

/** A value that is the default takes the key out. */
export function withOptional(text: string, path: Path, value: unknown, usual: unknown): string {
  return value === usual ? withoutValue(text, path) : withValue(text, path, value);
}

/** Where an object's shape and graph are written: in its model, or else in place. */
export function modelPath({ file }: DraftLevel, object: number): Path {
  const { model } = file.objects[object];
  return model === undefined ? ['objects', object] : ['models', model];
}

export function freeName(stem: string, { models, objects }: DraftLevel): string {
  const names = new Set([...models.map(({ name }) => name), ...objects.map(({ id }) => id)]);
  let number = 1;
  while (names.has(`${stem}-${number}`)) {
    number++;
  }
  return `${stem}-${number}`;
}

export function setValue(path: Path, value: unknown): Edit {
  return (text) => withValue(text, path, value);
}

export function removeValue(path: Path): Edit {
  return (text) => withoutValue(text, path);
}

/** The object's id begins with `stem`, and `keys` give its model. */
export function addObject(stem: string, keys: object, at: Triple): Edit {
  return (text, level) =>
    withValue(text, ['objects', -1], { id: freeName(stem, level), ...keys, at: rounded(at) });
}

/** Adds a model and its first copy, which share a name. */
export function addModel(stem: string, model: object, at: Triple): Edit {
  return (text, level) => {
    const name = freeName(stem, level);
    return addObject(stem, { model: name }, at)(withValue(text, ['models', name], model), level);
  };
}

export function setYaw(object: number, yaw: number): Edit {
  return (text) => withOptional(text, ['objects', object, 'yaw'], yaw, 0);
}

export function turnObject(object: number, degrees: number): Edit {
  return (text, level) => {
    const [yaw] = rounded([(((level.objects[object].yaw + degrees) % 360) + 360) % 360]);
    return setYaw(object, yaw)(text, level);
  };
}

export function setDynamic(object: number, dynamic: boolean): Edit {
  return (text) => withOptional(text, ['objects', object, 'dynamic'], dynamic, false);
}

/** Sets a key that makes an object dynamic. With null it takes the key out, and the object stays so. */
export function setDynamicKey(
  object: number,
  key: 'sensor' | 'lock' | 'layer' | 'patrol',
  value: unknown,
): Edit {
  return (text, level) => {
    const path = ['objects', object];
    const entry = level.file.objects[object];
    if (value === null) {
      text =
        key === 'patrol' && !entry.at
          ? withPoint(text, [...path, 'at'], level.objects[object].at)
          : text;
      return withValue(withoutValue(text, [...path, key]), [...path, 'dynamic'], true);
    }
    text = entry.dynamic === false ? withoutValue(text, [...path, 'dynamic']) : text;
    text = key === 'sensor' ? withoutValue(text, [...path, 'lock']) : text;
    return withValue(text, [...path, key], value);
  };
}

/** A patrol moves with its object. `carry` may correct where each of its points lands. */
export function moveObject(
  object: number,
  to: Triple,
  carry = (_: Triple, landing: Triple) => landing,
): Edit {
  return (text, level) => {
    const { at, patrol } = level.objects[object];
    const path = ['objects', object];
    if (String(rounded(to, at)) === String(at)) {
      return text;
    }
    const points = patrol?.points.map((point) => {
      const shifted = point.map((value, axis) => value + to[axis] - at[axis]) as Triple;
      return rounded(String(point) === String(at) ? to : carry(point, shifted), point);
    });
    text = points ? withValue(text, [...path, 'patrol', 'points'], points) : text;
    return level.file.objects[object].at ? withPoint(text, [...path, 'at'], to) : text;
  };
}

export function setShapeKey(object: number, key: Path, value: number): Edit {
  return (text, level) => withValue(text, [...modelPath(level, object), ...key], value);
}

function shapeOf({ models, objects }: DraftLevel, object: number): LevelShape {
  return models[objects[object].model].shape as LevelShape;
}

function withOutline(text: string, model: Path, outline: Pair[], height: number): string {
  const others = SHAPE_KEYS.filter((key) => key !== 'outline' && key !== 'height');
  text = withValue(withValue(text, [...model, 'outline'], outline), [...model, 'height'], height);
  return others.reduce((rest, key) => withoutValue(rest, [...model, key]), text);
}

export function outlineFromBounds(object: number): Edit {
  return (text, level) => {
    const { outline, size } = shapeOf(level, object);
    const bounds = rectangle(...rounded(boundsOf(outline)));
    return withOutline(text, modelPath(level, object), bounds, size[1]);
  };
}

/** A change to the list of corners at a path. */
export type RingEdit = (text: string, ring: Path) => string;

export function moveCorner(index: number, to: Pair): RingEdit {
  return (text, ring) => withPoint(text, [...ring, index], to);
}

export function addCorner(index: number, at: Pair): RingEdit {
  return (text, ring) => withItem(text, ring, index, rounded(at));
}

export function removeCorner(index: number): RingEdit {
  return (text, ring) => {
    if ((valueAt(text, ring) as Pair[]).length <= 3) {
      throw new Error('An outline needs three corners.');
    }
    return withoutValue(text, [...ring, index]);
  };
}

/** A shape that comes from a mesh is written out as an outline first. */
export function changeOutline(object: number, change: RingEdit): Edit {
  return (text, level) => {
    const { outline, size } = shapeOf(level, object);
    const model = modelPath(level, object);
    return change(withOutline(text, model, outline, size[1]), [...model, 'outline']);
  };
}

/** A world file's spawns replace those of its level files, so its list begins as a copy of them. */
function changeSpawns(change: (text: string) => string): Edit {
  return (text, { file, spawns }) =>
    change(file.spawns || spawns.length === 0 ? text : withValue(text, ['spawns'], spawns));
}

export function addSpawn(at: Triple): Edit {
  return changeSpawns((text) => withValue(text, ['spawns', -1], rounded(at)));
}

export function moveSpawn(index: number, to: Triple): Edit {
  return changeSpawns((text) => withPoint(text, ['spawns', index], to));
}

export function removeSpawn(index: number): Edit {
  return changeSpawns((text) => withoutValue(text, ['spawns', index]));
}

/** Two corners give a rectangle. */
export function addArea(corners: Pair[], cost: number, y: [number, number] | undefined): Edit {
  const ring = corners.map((corner) => rounded(corner));
  const outline = ring.length === 2 ? { rect: boundsOf(ring) } : { polygon: ring };
  return setValue(['areas', -1], { ...outline, cost, ...(y && { y: rounded(y) }) });
}

export function moveArea(index: number, [dx, dy, dz]: Triple): Edit {
  return (text, level) => {
    const area = level.file.areas[index];
    const { rect, polygon, y } = area;
    const shift = (numbers: number[], offsets: number[]) =>
      rounded(
        numbers.map((value, i) => value + offsets[i % 2]),
        numbers,
      );
    return withValue(text, ['areas', index], {
      ...area,
      ...(rect
        ? { rect: shift(rect, [dx, dz]) }
        : { polygon: polygon?.map((corner) => shift(corner, [dx, dz])) }),
      ...(y && { y: shift(y, [dy, dy]) }),
    });
  };
}

/** A rectangle is written out as a polygon first. */
export function changeArea(index: number, change: RingEdit): Edit {
  return (text, level) => {
    const ring = ['areas', index, 'polygon'];
    text = withValue(text, ring, areaOf(level.file.areas[index]).ring);
    return change(withoutValue(text, ['areas', index, 'rect']), ring);
  };
}

/** A rectangle stays one. */
export function moveAreaCorner(index: number, corner: number, to: Pair): Edit {
  return (text, level) => {
    const { rect } = level.file.areas[index];
    return rect
      ? withPoint(
          text,
          ['areas', index, 'rect'],
          boundsOf([rectangle(...rect)[(corner + 2) % 4], to]),
        )
      : changeArea(index, moveCorner(corner, to))(text, level);
  };
}
