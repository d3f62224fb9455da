// Handles the viewer's pointer and keys: walking and selecting, and for a host, adding, dragging,
// turning and removing objects.
import type { Put } from 'wend-client';
import { ringInWorld } from '../geometry.ts';
import type { Level, Point } from '../level.ts';
import { listenForGestures } from '../scene/gestures.ts';
import type { Drag } from '../scene/gestures.ts';
import type { Lines } from '../scene/lines.ts';
import { PALETTE } from '../scene/palette.ts';
import { button, byId, element, isTyping, report, setText, tooltip } from '../ui/dom.ts';
import { Toolbar } from '../ui/toolbar.ts';
import type { SceneSync } from './scene-sync.ts';
import type { Player } from './player.ts';

const TURN_DEGREES = 15;
const DRAG_INTERVAL_MS = 50;
const WALK_HINT = 'Click the ground to walk there.';
const DRAG_HINT = 'Drag a crate into someone’s way.';
const WATCH_HINT = 'Click a character to select it.';

/** An object's name, or a character's id. */
type Selection = string | number | undefined;

export class ViewerInput {
  /** What the Drop tool puts down: a model's name, or undefined for a plain box. */
  model: string | undefined;
  private readonly sync: SceneSync;
  private readonly player: Player;
  private readonly tools = new Toolbar({
    Walk: WALK_HINT,
    Drop: 'Click to drop an object, on the ground or on a bridge.',
    Gate: 'Click a bridge or a stair to close it, and again to open it.',
  });
  private selection: Selection;
  private following = false;
  private readonly detail = element('p', {});

  constructor(sync: SceneSync, player: Player) {
    this.sync = sync;
    this.player = player;
    listenForGestures(sync.world.viewport, {
      grab: (pointer) => this.grab(pointer),
      click: (pointer) => this.click(pointer),
      hover: (pointer) => this.hover(pointer),
    });
    addEventListener('keydown', (event) => this.press(event));
  }

  /** The character that is selected, or else the page's own. */
  get subject(): number | undefined {
    return typeof this.selection === 'number' ? this.selection : this.player.character;
  }

  private get edits(): boolean {
    return this.sync.client?.role === 'host' && !this.sync.client.recording;
  }

  show(level: Level): void {
    this.tools.allow('Drop', this.edits);
    this.tools.allow('Gate', this.edits && level.models.some(({ edges }) => edges.length > 0));
    this.showHints();
  }

  /** Offers only what this connection can do. */
  private showHints(): void {
    const { role, recording } = this.sync.client ?? {};
    const plays = !recording && role !== 'spectator';
    const hint = plays ? WALK_HINT : WATCH_HINT;
    this.tools.setHint('Walk', this.edits ? `${hint} ${DRAG_HINT}` : hint);
    for (const [control, offered] of Object.entries({ steer: plays, teleport: this.edits })) {
      for (const cell of byId('controls').querySelectorAll<HTMLElement>(`.${control}`)) {
        cell.hidden = !offered;
      }
    }
  }

  update(lines: Lines, seconds: number): void {
    const { crowd, world, client } = this.sync;
    const { selection, subject } = this;
    const at = crowd.positions.get(subject ?? 0);
    if (at && subject !== undefined) {
      const reach = Math.max((client?.radius(subject) ?? 0) * 1.8, world.viewport.range / 200);
      lines.ring(at, reach, client?.owns(subject) ? PALETTE.own : PALETTE.selection);
      if (this.following) {
        world.viewport.easeTowards(
          at,
          1 - Math.exp(-4 * seconds),
          Math.min(world.viewport.range, 60),
        );
      }
    }
    const solid = typeof selection === 'string' ? world.solids.all.get(selection) : undefined;
    const path = typeof selection === 'number' ? client?.path(selection) : undefined;
    if (solid) {
      lines.loop(
        ringInWorld(solid, solid.shape.outline, solid.shape.size[1] - 0.08),
        PALETTE.selection,
      );
      setText(
        this.detail,
        `At ${solid.at.x.toFixed(1)}, ${solid.at.z.toFixed(1)}, turned ${Math.round(solid.yaw)}°`,
      );
    } else if (path) {
      setText(this.detail, `Path ${path.seq}: ${path.reason}, ${path.status}`);
    } else if (selection !== undefined && client?.state === 'ready') {
      this.select(undefined);
    }
  }

  private select(selection: Selection): void {
    this.selection = selection;
    const actions: HTMLElement[] = [];
    if (typeof selection === 'number') {
      actions.push(button('Watch', () => (this.following = !this.following), 'F'));
      if (!this.sync.client?.owns(selection)) {
        actions.push(button('Walk after', () => this.player.follow(selection)));
      }
    } else if (this.edits) {
      actions.push(
        button('Turn', () => this.turn(1), 'R'),
        button('Remove', () => this.remove(), 'Del'),
      );
    }
    const title = typeof selection === 'number' ? `Character ${selection}` : selection;
    byId('inspector').hidden = selection === undefined;
    byId('inspector').replaceChildren(
      element('h3', {}, title),
      this.detail,
      element('div', { className: 'actions' }, ...actions),
    );
  }

  private dynamicAt(pointer: PointerEvent) {
    const target = this.sync.world.pick(pointer);
    const object = this.sync.objects.get(target?.object ?? '');
    return target && object?.dynamic ? { object, point: target.point } : undefined;
  }

  private hover(pointer: PointerEvent): void {
    const { world, objects } = this.sync;
    const name = world.pick(pointer)?.object;
    tooltip(pointer, name);
    world.viewport.canvas.style.cursor =
      this.edits && objects.get(name ?? '')?.dynamic ? 'grab' : '';
  }

  private click(pointer: PointerEvent): void {
    const { world, crowd, client } = this.sync;
    const floor = world.pickFloor(pointer);
    const picked = this.dynamicAt(pointer)?.object.name ?? crowd.pick(world.viewport, pointer);
    if (this.tools.current === 'Gate') {
      const link = world.pick(pointer)?.link;
      if (link) {
        client?.setEdge(link.object, link.index, !link.passable).catch(report);
      }
    } else if (this.tools.current === 'Drop' && typeof picked !== 'string') {
      if (floor) {
        this.drop(floor);
      }
    } else if (picked !== undefined || !floor || client?.recording) {
      this.select(picked);
    } else if (pointer.shiftKey) {
      this.player.jumpTo(floor);
    } else {
      this.select(undefined);
      this.player.walkTo(floor);
    }
  }

  private drop(at: Point): void {
    // Two tabs must not choose one name, or the second drop would move the first object.
    const name = `${this.model?.slice(0, 40) ?? 'box'}-${Math.random().toString(36).slice(2, 8)}`;
    const side = 5 * Math.max(this.sync.level?.radius ?? 0, 0.1);
    const size = { x: side, y: side * 0.6, z: side };
    const put: Put = this.model
      ? { name, at, model: this.model }
      : { name, at, shape: { kind: 'box', size } };
    this.sync.client?.put(put).then(() => this.select(name), report);
  }

  private grab(pointer: PointerEvent): Drag | undefined {
    const { world, client } = this.sync;
    const grabbed = this.edits ? this.dynamicAt(pointer) : undefined;
    const solid = world.solids.all.get(grabbed?.object.name ?? '');
    if (!grabbed || !solid || !client) {
      return undefined;
    }
    const { name } = grabbed.object;
    // The pointer carries the object's base, so that it can climb on to a bridge or another floor.
    const base = world.viewport.project(solid.at);
    const [dx, dy] = [base.x - pointer.clientX, base.y - pointer.clientY];
    let unsent: Point | undefined;
    const send = () => {
      if (unsent) {
        client.put({ name, at: unsent, patrol: null }).catch(report);
      }
      unsent = undefined;
    };
    return {
      move: ({ clientX, clientY }) => {
        if (this.selection !== name) {
          this.select(name);
        }
        if (!unsent) {
          setTimeout(send, DRAG_INTERVAL_MS);
        }
        unsent = world.pickFloor({ clientX: clientX + dx, clientY: clientY + dy }) ?? unsent;
      },
      end: send,
    };
  }

  private selectedObject() {
    return typeof this.selection === 'string' && this.edits
      ? this.sync.objects.get(this.selection)
      : undefined;
  }

  private turn(steps: number): void {
    const object = this.selectedObject();
    if (object) {
      this.sync.client
        ?.put({ name: object.name, yaw: object.yaw + steps * TURN_DEGREES })
        .catch(report);
    }
  }

  private remove(): void {
    const object = this.selectedObject();
    if (object) {
      this.sync.client?.remove(object.name).catch(report);
    }
  }

  private press(event: KeyboardEvent): void {
    if (isTyping(event) || event.ctrlKey || event.metaKey || event.altKey) {
      return;
    }
    const key = event.key.toLowerCase();
    if (key === 'r') {
      this.turn(event.shiftKey ? -1 : 1);
    } else if (key === 'delete' || key === 'backspace') {
      this.remove();
    } else if (key === 'f') {
      this.following = !this.following;
    } else if (key === 'escape') {
      this.following = false;
      this.select(undefined);
    } else if (key === 'h') {
      this.following = false;
      this.sync.world.viewport.frame();
    }
  }
}
