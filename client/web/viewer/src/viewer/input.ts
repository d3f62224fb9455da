// Turns the viewer's pointer and keys into commands and edits, according to the tool.
import type { Level } from '../level.ts';
import { listenForGestures } from '../scene/gestures.ts';
import type { Drag } from '../scene/gestures.ts';
import { byId, tooltip } from '../ui/dom.ts';
import { onShortcut } from '../ui/keys.ts';
import { Toolbar } from '../ui/toolbar.ts';
import { dragBox } from './box-drag.ts';
import type { Goals } from './goals.ts';
import type { ObjectEdits } from './object-edits.ts';
import type { Player } from './player.ts';
import type { SceneSync } from './scene-sync.ts';
import type { Selection } from './selection.ts';

const WALK_HINT = 'Click the ground to walk there.';
const DRAG_HINT = 'Drag a crate into someone’s way.';
const WATCH_HINT = 'Click a character to select it.';

/** What the input acts on. */
interface Parts {
  sync: SceneSync;
  player: Player;
  goals: Goals;
  edits: ObjectEdits;
  selection: Selection;
}

export class ViewerInput {
  private readonly parts: Parts;
  private readonly tools = new Toolbar({
    Walk: WALK_HINT,
    Drop: 'Click to drop an object, on the ground or on a bridge.',
    Gate: 'Click a bridge or a stair to close it, and again to open it.',
    Send: 'Drag a box round characters, and then click where they should go.',
    Teleport: 'Click the ground to put your character there.',
  });

  constructor(parts: Parts) {
    this.parts = parts;
    listenForGestures(parts.sync.world.viewport, {
      grab: (pointer) => this.grab(pointer),
      click: (pointer) => this.click(pointer),
      hover: (pointer) => this.hover(pointer),
    });
    onShortcut((event) => this.press(event));
  }

  /** Offers only what this connection can do. */
  show(level: Level): void {
    const { plays, edits } = this.parts.sync;
    for (const tool of ['Drop', 'Send', 'Teleport'] as const) {
      this.tools.allow(tool, edits);
    }
    this.tools.allow('Gate', edits && level.models.some(({ edges }) => edges.length > 0));
    const hint = plays ? WALK_HINT : WATCH_HINT;
    this.tools.setHint('Walk', edits ? `${hint} ${DRAG_HINT}` : hint);
    for (const [control, offered] of Object.entries({ steer: plays, teleport: edits })) {
      for (const cell of byId('controls').querySelectorAll<HTMLElement>(`.${control}`)) {
        cell.hidden = !offered;
      }
    }
  }

  seeAll(): void {
    this.parts.selection.isFollowed = false;
    this.parts.sync.world.viewport.frame();
  }

  /** The name of the dynamic object under the pointer. */
  private dynamicAt(pointer: PointerEvent): string | undefined {
    const { world, objects } = this.parts.sync;
    const object = objects.get(world.pick(pointer)?.object ?? '');
    return object?.dynamic ? object.name : undefined;
  }

  private hover(pointer: PointerEvent): void {
    const { world, objects, edits } = this.parts.sync;
    const name = world.pick(pointer)?.object;
    tooltip(pointer, world.describe(pointer) ?? name);
    const cursor = edits && objects.get(name ?? '')?.dynamic ? 'grab' : '';
    world.viewport.canvas.style.cursor = this.tools.current === 'Send' ? 'crosshair' : cursor;
  }

  private click(pointer: PointerEvent): void {
    const clicks = {
      Walk: () => this.walk(pointer),
      Drop: () => this.drop(pointer),
      Gate: () => this.toggleGate(pointer),
      Send: () => this.send(pointer),
      Teleport: () => this.teleport(pointer),
    };
    clicks[this.tools.current]();
  }

  private walk(pointer: PointerEvent): void {
    const { sync, selection, player } = this.parts;
    const object = this.dynamicAt(pointer);
    const character = sync.crowd.pick(sync.world.viewport, pointer);
    const goal = this.parts.sync.world.pickStand(pointer);
    if (object !== undefined || character !== undefined) {
      selection.set(object ?? [character ?? 0]);
    } else if (pointer.shiftKey) {
      this.teleport(pointer);
    } else {
      selection.set([]);
      if (goal) {
        player.walkTo(goal);
      }
    }
  }

  private drop(pointer: PointerEvent): void {
    const { sync, selection, edits } = this.parts;
    const floor = sync.world.pickFloor(pointer);
    selection.set(this.dynamicAt(pointer) ?? (floor ? edits.drop(floor) : []));
  }

  private toggleGate(pointer: PointerEvent): void {
    const link = this.parts.sync.world.pick(pointer)?.link;
    if (link) {
      this.parts.edits.toggleEdge(link);
    }
  }

  /** A click on a character adds it to the selection, or takes it out. */
  private send(pointer: PointerEvent): void {
    const { sync, selection, goals } = this.parts;
    const { characters } = selection;
    const picked = sync.crowd.pick(sync.world.viewport, pointer);
    const goal = sync.world.pickStand(pointer);
    if (picked !== undefined) {
      const others = characters.filter((id) => id !== picked);
      selection.set(characters.includes(picked) ? others : [...others, picked]);
    } else if (goal && characters.length > 0) {
      goals.send(characters, goal);
    }
  }

  private teleport(pointer: PointerEvent): void {
    const goal = this.parts.sync.world.pickStand(pointer);
    if (goal) {
      this.parts.player.jumpTo(goal);
    }
  }

  private grab(pointer: PointerEvent): Drag | undefined {
    const { sync, selection } = this.parts;
    if (this.tools.current === 'Send') {
      const kept = pointer.shiftKey ? selection.characters : [];
      return dragBox(pointer, (box) =>
        selection.set([...kept, ...sync.crowd.within(sync.world.viewport, box)]),
      );
    }
    const name = sync.edits ? this.dynamicAt(pointer) : undefined;
    return name === undefined ? undefined : this.dragObject(name, pointer);
  }

  private dragObject(name: string, start: PointerEvent): Drag | undefined {
    const { sync, selection, edits } = this.parts;
    const solid = sync.world.solids.all.get(name);
    if (!solid) {
      return undefined;
    }
    // The pointer carries the object's base, so that it can climb on to a bridge or another floor.
    const base = sync.world.viewport.project(solid.at);
    const [dx, dy] = [base.x - start.clientX, base.y - start.clientY];
    return {
      move: ({ clientX, clientY }) => {
        const at = sync.world.pickFloor({ clientX: clientX + dx, clientY: clientY + dy });
        if (selection.object !== name) {
          selection.set(name);
        }
        if (at) {
          edits.move(name, at);
        }
      },
      end: () => undefined,
    };
  }

  private press(event: KeyboardEvent): void {
    const { selection } = this.parts;
    const key = event.key.toLowerCase();
    if (key === 'r') {
      selection.turn(event.shiftKey ? -1 : 1);
    } else if (key === 'delete' || key === 'backspace') {
      selection.remove();
    } else if (key === 'f') {
      selection.isFollowed = !selection.isFollowed;
    } else if (key === 'escape') {
      selection.isFollowed = false;
      selection.set([]);
    } else if (key === 'h') {
      this.seeAll();
    }
  }
}
