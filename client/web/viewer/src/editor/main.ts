// The graph editor's page.
import { HttpError } from '../level.ts';
import { listenForGestures } from '../scene/gestures.ts';
import { Lines } from '../scene/lines.ts';
import { WorldScene } from '../scene/world-scene.ts';
import { Viewport } from '../scene/viewport.ts';
import { cutawayRow } from '../ui/cutaway.ts';
import {
  button,
  byId,
  choice,
  showModal,
  element,
  isTyping,
  messageOf,
  report,
  row,
  setting,
  setText,
  toast,
} from '../ui/dom.ts';
import { Workspace } from './workspace.ts';
import { Draft } from './draft.ts';
import { setObjectKey } from './edits.ts';
import { removeSelection, showInspector } from './inspector.ts';
import { Tools } from './tools.ts';

const NEW_BOX = 'a new box';
const TURN_DEGREES = 15;

class Editor {
  private readonly draft: Draft;
  private readonly viewport = new Viewport(
    byId('viewport') as HTMLCanvasElement,
    setting('quality'),
  );
  private readonly workspace: Workspace;
  private readonly tools: Tools;
  private readonly modelRow = element('div', {});
  private readonly undoButton = button('Undo', () => this.moveInHistory(this.draft.undo()));
  private readonly redoButton = button('Redo', () => this.moveInHistory(this.draft.redo()));

  constructor(draft: Draft) {
    this.draft = draft;
    this.workspace = new Workspace(new WorldScene(this.viewport), draft);
    this.tools = new Tools(this.workspace);
  }

  start(): void {
    const { draft, viewport, workspace, tools } = this;
    const { name, radius, radii } = draft.level;
    const resize = (size: string) => {
      tools.radius = parseFloat(size);
      tools.replan().catch(report);
    };
    const sizes = radii.map((size) => `${size} m`);
    setText(byId('world'), name ?? '');
    byId('file').append(
      this.undoButton,
      this.redoButton,
      button('Save', () => this.save(false)),
    );
    byId('choices').append(
      this.modelRow,
      row('Path radius', choice(sizes, `${radius} m`, resize)),
      cutawayRow(workspace.world) || '',
    );
    draft.onChange = () => this.refresh();
    workspace.onSelect = () => showInspector(workspace);
    listenForGestures(viewport, tools);
    addEventListener('keydown', (event) => this.press(event));
    addEventListener('beforeunload', (event) => draft.isSaved || event.preventDefault());
    const lines = new Lines(2.4, 0.35);
    viewport.scene.add(lines);
    viewport.run(() => {
      lines.empty();
      tools.drawMarkers(lines);
      workspace.drawMarkers(lines);
    });
    // For the tests.
    Object.assign(window, { wend: { viewport } });
    this.refresh();
    showModal();
  }

  private refresh(): void {
    const { draft, tools } = this;
    this.workspace.redraw();
    showInspector(this.workspace);
    this.undoButton.disabled = !draft.canUndo;
    this.redoButton.disabled = !draft.canRedo;
    byId('status').dataset.state = draft.isSaved ? 'ready' : 'changed';
    setText(byId('status'), draft.isSaved ? 'No unsaved changes' : 'Unsaved changes');
    document.title = `${draft.isSaved ? '' : '• '}${draft.level.name ?? ''} · Wend editor`;
    const names = draft.level.models.flatMap(({ name }) => name ?? []);
    const choose = (name: string) => (tools.model = names.includes(name) ? name : undefined);
    const chosen = choose(tools.model ?? NEW_BOX) ?? NEW_BOX;
    this.modelRow.replaceChildren(row('Place', choice([NEW_BOX, ...names], chosen, choose)));
    tools.replan().catch(report);
  }

  private moveInHistory(step: Promise<void>): void {
    this.tools.stopDrawing();
    step.catch(report);
  }

  private save(overwrite: boolean): void {
    showModal();
    this.draft.save(overwrite).then(
      () => toast('Saved.'),
      (error) => {
        if (!(error instanceof HttpError && error.status === 409)) {
          return report(error);
        }
        const choices = [
          button('Overwrite it', () => this.save(true)),
          button('Cancel', () => showModal()),
        ];
        const text =
          'Another program has written it since this page read it. Saving would lose those changes.';
        showModal(
          'The file has changed',
          text,
          element('div', { className: 'actions' }, ...choices),
        );
      },
    );
  }

  private press(event: KeyboardEvent): void {
    const key = (event.ctrlKey || event.metaKey ? 'ctrl+' : '') + event.key.toLowerCase();
    const object = this.workspace.selected?.object;
    if (key === 'ctrl+s') {
      event.preventDefault();
      // A value that is still being typed counts too.
      (document.activeElement as HTMLElement | null)?.blur();
      this.save(false);
    } else if (isTyping(event)) {
      return;
    } else if (key === 'ctrl+z' || key === 'ctrl+y') {
      event.preventDefault();
      this.moveInHistory(
        key === 'ctrl+y' || event.shiftKey ? this.draft.redo() : this.draft.undo(),
      );
    } else if (key === 'r' && object) {
      const yaw = (object.yaw + (event.shiftKey ? 360 - TURN_DEGREES : TURN_DEGREES)) % 360;
      void this.workspace.apply(setObjectKey(object.id, 'yaw', yaw));
    } else if (key === 'delete' || key === 'backspace') {
      this.tools.stopDrawing();
      removeSelection(this.workspace);
    } else if (key === 'escape') {
      this.tools.cancel();
    } else if (key === 'h') {
      this.viewport.frame();
    }
  }
}

showModal('Loading…');
Draft.open()
  .then((draft) => new Editor(draft).start())
  .catch((error) =>
    showModal(
      'The editor cannot start',
      messageOf(error),
      button('Try again', () => location.reload()),
    ),
  );
