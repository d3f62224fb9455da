// What the pointer and the keys do: walk, pick, and for a host add, drag, turn and remove.
import type { Put } from 'wend-client';
import { ringInWorld } from '../geometry.ts';
import type { Level, Point } from '../level.ts';
import { listenForGestures } from '../scene/gestures.ts';
import type { Drag } from '../scene/gestures.ts';
import type { Lines } from '../scene/lines.ts';
import { PALETTE } from '../scene/palette.ts';
import { button, byId, element, isTyping, report, setText, tooltip } from '../ui/dom.ts';
import { Toolbar } from '../ui/toolbar.ts';
import type { Mirror } from './mirror.ts';
import type { Player } from './player.ts';

const TURN_DEGREES = 15;
const DRAG_INTERVAL_MS = 50;
const WALK_HINT = 'Click the ground to walk there.';
const DRAG_HINT = 'Drag a crate into someone’s way.';
const WATCH_HINT = 'Click a character to select it.';

/** An object's name, or a character's id. */
type Selection = string | number | undefined;

export class Hands {
  /** What the Drop tool puts down: a model's name, or undefined for a plain box. */
  model: string | undefined;
  private readonly mirror: Mirror;
  private readonly player: Player;
  private readonly tools = new Toolbar({
    Walk: WALK_HINT,
    Drop: 'Click to drop an object, on the ground or on a bridge.',
    Gate: 'Click a bridge or a stair to close it, and again to open it.',
  });
  private selection: Selection;
  private following = false;
  private readonly detail = element('p', {});

  constructor(mirror: Mirror, player: Player) {
    this.mirror = mirror;
    this.player = player;
    listenForGestures(mirror.scenery.stage, {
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
    return this.mirror.client?.role === 'host' && !this.mirror.client.recording;
  }

  show(level: Level): void {
    this.tools.allow('Drop', this.edits);
    this.tools.allow('Gate', this.edits && level.models.some(({ edges }) => edges.length > 0));
    this.showHints();
  }

  /** Offers only what this connection can do. */
  private showHints(): void {
    const { role, recording } = this.mirror.client ?? {};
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
    const { crowd, scenery, client } = this.mirror;
    const { selection, subject } = this;
    const at = crowd.positions.get(subject ?? 0);
    if (at && subject !== undefined) {
      const reach = Math.max((client?.radius(subject) ?? 0) * 1.8, scenery.stage.range / 200);
      lines.ring(at, reach, client?.owns(subject) ? PALETTE.own : PALETTE.selection);
      if (this.following) {
        scenery.stage.lean(at, 1 - Math.exp(-4 * seconds), Math.min(scenery.stage.range, 60));
      }
    }
    const solid = typeof selection === 'string' ? scenery.solids.all.get(selection) : undefined;
    const path = typeof selection === 'number' ? client?.path(selection) : undefined;
    if (solid) {
      lines.loop(
        ringInWorld(solid, solid.form.outline, solid.form.size[1] - 0.08),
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
      if (!this.mirror.client?.owns(selection)) {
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
    const target = this.mirror.scenery.pick(pointer);
    const object = this.mirror.objects.get(target?.object ?? '');
    return target && object?.dynamic ? { object, point: target.point } : undefined;
  }

  private hover(pointer: PointerEvent): void {
    const { scenery, objects } = this.mirror;
    const name = scenery.pick(pointer)?.object;
    tooltip(pointer, name);
    scenery.stage.canvas.style.cursor =
      this.edits && objects.get(name ?? '')?.dynamic ? 'grab' : '';
  }

  private click(pointer: PointerEvent): void {
    const { scenery, crowd, client } = this.mirror;
    const floor = scenery.pickFloor(pointer);
    const picked = this.dynamicAt(pointer)?.object.name ?? crowd.pick(scenery.stage, pointer);
    if (this.tools.current === 'Gate') {
      const link = scenery.pick(pointer)?.link;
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
    const side = 5 * Math.max(this.mirror.level?.radius ?? 0, 0.1);
    const size = { x: side, y: side * 0.6, z: side };
    const put: Put = this.model
      ? { name, at, model: this.model }
      : { name, at, shape: { kind: 'box', size } };
    this.mirror.client?.put(put).then(() => this.select(name), report);
  }

  private grab(pointer: PointerEvent): Drag | undefined {
    const { scenery, client } = this.mirror;
    const grabbed = this.edits ? this.dynamicAt(pointer) : undefined;
    const solid = scenery.solids.all.get(grabbed?.object.name ?? '');
    if (!grabbed || !solid || !client) {
      return undefined;
    }
    const { name } = grabbed.object;
    // The pointer carries the object's base, so that it can climb on to a bridge or another floor.
    const base = scenery.stage.project(solid.at);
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
        unsent = scenery.pickFloor({ clientX: clientX + dx, clientY: clientY + dy }) ?? unsent;
      },
      end: send,
    };
  }

  private selectedObject() {
    return typeof this.selection === 'string' && this.edits
      ? this.mirror.objects.get(this.selection)
      : undefined;
  }

  private turn(steps: number): void {
    const object = this.selectedObject();
    if (object) {
      this.mirror.client
        ?.put({ name: object.name, yaw: object.yaw + steps * TURN_DEGREES })
        .catch(report);
    }
  }

  private remove(): void {
    const object = this.selectedObject();
    if (object) {
      this.mirror.client?.remove(object.name).catch(report);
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
      this.mirror.scenery.stage.frame();
    }
  }
}
