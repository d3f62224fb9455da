// The Patrol tool, which adds a waypoint to an object's round with each click.
import { pointOf } from '../geometry.ts';
import type { Triple } from '../level.ts';
import { report } from '../ui/dom.ts';
import { tripleOf } from './drags.ts';
import { extendPatrol } from './patrol-edits.ts';
import { floorAt, subjectOf } from './tool.ts';
import type { Tool } from './tool.ts';
import type { Workspace } from './workspace.ts';

export class PatrolTool implements Tool {
  readonly hint =
    'Click an object, and then each point of its round. It returns to the first by itself.';
  private readonly workspace: Workspace;

  constructor(workspace: Workspace) {
    this.workspace = workspace;
  }

  click(pointer: PointerEvent): void {
    const { workspace } = this;
    const { selected, world, floors, followsGround } = workspace;
    const target = world.pick(pointer);
    const sensor = selected ? undefined : world.pickSensor(pointer);
    const clicked = subjectOf(workspace, (target?.link ? undefined : target?.object) ?? sensor);
    const floor = floorAt(workspace, pointer);
    if (clicked) {
      workspace.select(clicked);
    } else if (!selected) {
      report('Click the object that is to patrol first.');
    } else if (selected.model.edges.length > 0) {
      report('An object with a graph cannot patrol.');
    } else if (floor) {
      const bends = (from: Triple, to: Triple) =>
        followsGround ? floors.storeys.bendsOfLeg(pointOf(from), pointOf(to)).map(tripleOf) : [];
      workspace.apply(extendPatrol(selected.index, tripleOf(floor), bends));
    }
  }
}
