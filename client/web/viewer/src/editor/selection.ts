// What can be selected in the editor, and how it is removed.
import * as edits from './edits.ts';
import type { Edit } from './edits.ts';
import { removeEdge, removeNode } from './graph-edits.ts';
import { areaOf } from './level-reader.ts';
import type { DraftLevel } from './level-reader.ts';
import { removeWaypoint } from './patrol-edits.ts';

/** An item of one of the world file's lists. */
export interface Subject {
  kind: 'object' | 'spawn' | 'area';
  index: number;
}

export interface Part {
  kind: 'node' | 'edge' | 'corner' | 'waypoint';
  index: number;
}

export function isSame<Item extends Subject | Part>(
  a: Item | undefined,
  b: Item | undefined,
): boolean {
  return a?.kind === b?.kind && a?.index === b?.index;
}

export function countSubjects({ file, spawns }: DraftLevel, kind: Subject['kind']): number {
  return { object: file.objects, spawn: spawns, area: file.areas }[kind].length;
}

/** The lengths of the lists into which a selection points. While they hold, so do its indices. */
export interface Counts {
  subjects: number;
  parts: string;
}

export function countsOf(level: DraftLevel, { kind, index }: Subject): Counts {
  const subjects = countSubjects(level, kind);
  let lists: (unknown[] | undefined)[] = [];
  if (index < subjects && kind === 'area') {
    lists = [areaOf(level.file.areas[index]).ring];
  } else if (index < subjects && kind === 'object') {
    const { model, patrol } = level.objects[index];
    const { nodes, edges, shape } = level.models[model];
    lists = [nodes, edges, shape?.outline, patrol?.points];
  }
  return { subjects, parts: lists.map((list) => list?.length).join() };
}

/** Removes a part, or with none, the whole subject. */
export function removal({ kind, index }: Subject, part: Part | undefined): Edit {
  if (!part) {
    return kind === 'spawn' ? edits.removeSpawn(index) : edits.removeValue([`${kind}s`, index]);
  }
  const changeRing = kind === 'area' ? edits.changeArea : edits.changeOutline;
  return {
    node: removeNode(index, part.index),
    edge: removeEdge(index, part.index),
    corner: changeRing(index, edits.removeCorner(part.index)),
    waypoint: removeWaypoint(index, part.index),
  }[part.kind];
}
