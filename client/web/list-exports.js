// Prints what the package exports, a fact a line, for the record in tests/surface.
import { stdout } from 'node:process';
import { fileURLToPath } from 'node:url';
import ts from 'typescript';

const entry = fileURLToPath(new URL('src/index.ts', import.meta.url));
const program = ts.createProgram([entry], {
  target: ts.ScriptTarget.ES2022,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
  module: ts.ModuleKind.ESNext,
  strict: true,
  types: [],
});
const checker = program.getTypeChecker();
const spell = (type) => checker.typeToString(type, undefined, ts.TypeFormatFlags.NoTruncation);
const print = (fact) => stdout.write(`${fact}\n`);

function isOwn({ declarations: [first] }) {
  return (
    !program.isSourceFileDefaultLibrary(first.getSourceFile()) &&
    !ts.isPrivateIdentifier(first.name)
  );
}

function printType(name, type) {
  for (const choice of type.isUnion() ? type.types : []) {
    print(`${name} may be ${spell(choice)}`);
  }
  for (const member of type.isUnion() ? [] : type.getProperties().filter(isOwn)) {
    const mark = member.flags & ts.SymbolFlags.Optional ? '?' : '';
    print(`${name}.${member.name}${mark} is ${spell(checker.getTypeOfSymbol(member))}`);
  }
}

const index = checker.getSymbolAtLocation(program.getSourceFile(entry));
for (const exported of checker.getExportsOfModule(index)) {
  const symbol =
    exported.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(exported) : exported;
  printType(exported.name, checker.getDeclaredTypeOfSymbol(symbol));
  if (symbol.flags & ts.SymbolFlags.Value) {
    const type = checker.getTypeOfSymbol(symbol);
    const ways = type
      .getConstructSignatures()
      .map((way) => `new ${checker.signatureToString(way)}`);
    print(`${exported.name} is ${ways.join(', ') || spell(type)}`);
  }
}
