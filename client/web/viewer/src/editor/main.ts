// The editor's page.
import { listenForGestures } from '../scene/gestures.ts';
import { Lines } from '../scene/lines.ts';
import { Viewport } from '../scene/viewport.ts';
import { WorldScene } from '../scene/world-scene.ts';
import { cutawayRow } from '../ui/cutaway.ts';
import {
  button,
  byId,
  checkbox,
  choice,
  isModalOpen,
  isTyping,
  messageOf,
  report,
  row,
  setChoice,
  setting,
  showModal,
} from '../ui/dom.ts';
import { foldPanelsToFit } from '../ui/panels.ts';
import { Draft } from './draft.ts';
import { EditServer } from './edit-server.ts';
import { FilePanel } from './file-panel.ts';
import { Handles } from './handles.ts';
import { Inspector } from './inspector.ts';
import { Tools } from './tools.ts';
import { Workspace } from './workspace.ts';

const NEW_BOX = 'a new box';

class Editor {
  private readonly draft: Draft;
  private readonly viewport = new Viewport(
    byId('viewport') as HTMLCanvasElement,
    setting('quality'),
  );
  private readonly workspace: Workspace;
  private readonly handles: Handles;
  private readonly tools: Tools;
  private readonly inspector: Inspector;
  private readonly file: FilePanel;
  private readonly modelChoice = choice([], '', (name) => this.chooseModel(name));
  private readonly undoButton = button('Undo', () => this.undo());
  private readonly redoButton = button('Redo', () => this.redo());

  constructor(draft: Draft) {
    this.draft = draft;
    this.workspace = new Workspace(new WorldScene(this.viewport), draft);
    this.handles = new Handles(this.workspace);
    this.tools = new Tools(this.workspace, this.handles);
    this.inspector = new Inspector(this.workspace);
    const { tools, inspector, workspace } = this;
    this.file = new FilePanel(draft, {
      exists: () =>
        inspector.form.hasTypedValue || workspace.isDragging || tools.current.isUnfinished === true,
      enter: () => {
        inspector.form.leaveField();
        workspace.applyPreview();
        tools.current.finish?.();
      },
    });
  }

  start(): void {
    const { draft, viewport, workspace, tools, handles, file } = this;
    byId('file').append(
      this.undoButton,
      this.redoButton,
      button('Save', () => file.save()),
    );
    this.addChoices();
    foldPanelsToFit();
    draft.onChange = () => workspace.refresh();
    draft.onRefusal = report;
    workspace.onChange = () => this.refresh();
    tools.onUse = () => file.refresh();
    listenForGestures(viewport, tools);
    addEventListener('keydown', (event) => this.press(event));
    const lines = new Lines(2.4, 0.35);
    viewport.scene.add(lines);
    viewport.run(() => {
      lines.empty();
      tools.draw(lines);
      handles.draw(lines);
    });
    // For the tests.
    Object.assign(window, { wend: { viewport } });
    workspace.refresh();
    showModal();
  }

  private addChoices(): void {
    const { workspace, tools } = this;
    const { radius, radii } = workspace.level;
    const resize = (size: string) => {
      tools.path.radius = parseFloat(size);
      tools.path.replan();
    };
    const sizes = radii.map((size) => `${size} m`);
    byId('choices').append(
      row('Place', this.modelChoice),
      row('Path radius', choice(sizes, `${radius} m`, resize)),
      row(
        'Keep on the ground',
        checkbox(true, (follows) => (workspace.followsGround = follows)),
      ),
      cutawayRow(workspace.world) || '',
    );
  }

  private refresh(): void {
    const { draft, tools } = this;
    this.handles.refresh();
    this.inspector.refresh();
    this.file.refresh();
    this.undoButton.disabled = !draft.canUndo;
    this.redoButton.disabled = !draft.canRedo;
    tools.path.replan();
    this.chooseModel(this.modelChoice.value);
  }

  private chooseModel(name: string): void {
    const names = Object.keys(this.draft.level.file.models);
    this.tools.model = names.includes(name) ? name : undefined;
    setChoice(this.modelChoice, [NEW_BOX, ...names], this.tools.model ?? NEW_BOX);
  }

  /** An area that is being outlined is the newest work, so it goes first. */
  private undo(): void {
    const { isUnfinished } = this.tools.current;
    this.tools.current.cancel?.();
    if (!isUnfinished) {
      this.draft.undo();
    }
  }

  private redo(): void {
    this.tools.current.cancel?.();
    this.draft.redo();
  }

  private press(event: KeyboardEvent): void {
    const key = (event.ctrlKey || event.metaKey ? 'ctrl+' : '') + event.key.toLowerCase();
    if (key === 'ctrl+s') {
      event.preventDefault();
    }
    if (isModalOpen()) {
      if (key === 'escape' && this.file.canDismiss) {
        showModal();
      }
    } else if (key === 'ctrl+s') {
      this.file.save();
    } else if (!isTyping(event) && (key === 'escape' || !this.workspace.isDragging)) {
      this.command(key, event);
    }
  }

  private command(key: string, event: KeyboardEvent): void {
    const { workspace } = this;
    const tool = this.tools.current;
    if (key === 'ctrl+y' || (key === 'ctrl+z' && event.shiftKey)) {
      event.preventDefault();
      this.redo();
    } else if (key === 'ctrl+z') {
      event.preventDefault();
      this.undo();
    } else if (key === 'r') {
      workspace.turn(event.shiftKey ? -1 : 1);
    } else if ((key === 'delete' || key === 'backspace') && !tool.cancel?.()) {
      workspace.removeByKey();
    } else if (key === 'enter' && tool.isUnfinished) {
      event.preventDefault();
      tool.finish?.();
    } else if (key === 'escape' && !tool.cancel?.()) {
      workspace.select(undefined);
    } else if (key === 'h') {
      this.viewport.frame();
    }
  }
}

async function openDraft(): Promise<Draft> {
  const [server, saved] = await EditServer.open();
  server.onTrouble = () => showModal('Loading…', server.trouble);
  const level = await server.level(saved.text);
  await server.addGroundData(saved.text, level);
  return new Draft(server, saved, level);
}

showModal('Loading…');
openDraft()
  .then((draft) => new Editor(draft).start())
  .catch((error) =>
    showModal(
      'The editor cannot start',
      messageOf(error),
      button('Try again', () => location.reload()),
    ),
  );
