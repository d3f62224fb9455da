// The graph editor's page.
import { Refusal } from '../level.ts';
import { listenForGestures } from '../scene/gestures.ts';
import { Lines } from '../scene/lines.ts';
import { Scenery } from '../scene/scenery.ts';
import { Stage } from '../scene/stage.ts';
import { cutawayRow } from '../ui/cutaway.ts';
import {
  button,
  byId,
  choice,
  curtain,
  element,
  isTyping,
  messageOf,
  report,
  row,
  setting,
  setText,
  toast,
} from '../ui/dom.ts';
import { Bench } from './bench.ts';
import { Draft } from './draft.ts';
import { setObjectKey } from './edits.ts';
import { removeSelection, showInspector } from './inspector.ts';
import { Tools } from './tools.ts';

const NEW_BOX = 'a new box';
const TURN_DEGREES = 15;

class Editor {
  private readonly draft: Draft;
  private readonly stage = new Stage(byId('stage') as HTMLCanvasElement, setting('quality'));
  private readonly bench: Bench;
  private readonly tools: Tools;
  private readonly modelRow = element('div', {});
  private readonly undoButton = button('Undo', () => this.travel(this.draft.undo()));
  private readonly redoButton = button('Redo', () => this.travel(this.draft.redo()));

  constructor(draft: Draft) {
    this.draft = draft;
    this.bench = new Bench(new Scenery(this.stage), draft);
    this.tools = new Tools(this.bench);
  }

  start(): void {
    const { draft, stage, bench, tools } = this;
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
      cutawayRow(bench.scenery) || '',
    );
    draft.onChange = () => this.refresh();
    bench.onSelect = () => showInspector(bench);
    listenForGestures(stage, tools);
    addEventListener('keydown', (event) => this.press(event));
    addEventListener('beforeunload', (event) => draft.isSaved || event.preventDefault());
    const lines = new Lines(2.4, 0.35);
    stage.scene.add(lines);
    stage.run(() => {
      lines.empty();
      tools.drawMarks(lines);
      bench.drawMarks(lines);
    });
    // For the tests.
    Object.assign(window, { wend: { stage } });
    this.refresh();
    curtain();
  }

  private refresh(): void {
    const { draft, tools } = this;
    this.bench.redraw();
    showInspector(this.bench);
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

  private travel(step: Promise<void>): void {
    this.tools.liftPen();
    step.catch(report);
  }

  private save(overwrite: boolean): void {
    curtain();
    this.draft.save(overwrite).then(
      () => toast('Saved.'),
      (error) => {
        if (!(error instanceof Refusal && error.status === 409)) {
          return report(error);
        }
        const choices = [
          button('Overwrite it', () => this.save(true)),
          button('Cancel', () => curtain()),
        ];
        const text =
          'Another program has written it since this page read it. Saving would lose those changes.';
        curtain('The file has changed', text, element('div', { className: 'actions' }, ...choices));
      },
    );
  }

  private press(event: KeyboardEvent): void {
    const key = (event.ctrlKey || event.metaKey ? 'ctrl+' : '') + event.key.toLowerCase();
    const object = this.bench.selected?.object;
    if (key === 'ctrl+s') {
      event.preventDefault();
      // A value that is still being typed counts too.
      (document.activeElement as HTMLElement | null)?.blur();
      this.save(false);
    } else if (isTyping(event)) {
      return;
    } else if (key === 'ctrl+z' || key === 'ctrl+y') {
      event.preventDefault();
      this.travel(key === 'ctrl+y' || event.shiftKey ? this.draft.redo() : this.draft.undo());
    } else if (key === 'r' && object) {
      const yaw = (object.yaw + (event.shiftKey ? 360 - TURN_DEGREES : TURN_DEGREES)) % 360;
      void this.bench.apply(setObjectKey(object.id, 'yaw', yaw));
    } else if (key === 'delete' || key === 'backspace') {
      this.tools.liftPen();
      removeSelection(this.bench);
    } else if (key === 'escape') {
      this.tools.cancel();
    } else if (key === 'h') {
      this.stage.frame();
    }
  }
}

curtain('Loading…');
Draft.open()
  .then((draft) => new Editor(draft).start())
  .catch((error) =>
    curtain(
      'The editor cannot start',
      messageOf(error),
      button('Try again', () => location.reload()),
    ),
  );
