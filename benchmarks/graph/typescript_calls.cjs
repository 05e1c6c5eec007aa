// Lists a repository's call sites, with what the TypeScript compiler says each means. See calls.py.
const path = require("path");
const ts = require("typescript");

const root = path.resolve(process.argv[2]);
const configPath = path.join(root, process.argv[3]);
const folder = path.join(root, process.argv[4]) + path.sep;
const config = ts.getParsedCommandLineOfConfigFile(configPath, {}, { ...ts.sys, onUnRecoverableConfigFileDiagnostic() {} });
const files = config.fileNames.filter((name) => name.startsWith(folder));
const library = process.argv[5] && path.resolve(process.argv[5]);
const options = { ...config.options, types: [], noEmit: true };
if (library) options.paths = { ...options.paths, ...sourcesOf(library) };
const program = ts.createProgram(files, options);
const checker = program.getTypeChecker();

const lineOf = (node) => node.getSourceFile().getLineAndCharacterOfPosition(node.getStart()).line + 1;
const isInside = (node) => [root, library].some((top) => node.getSourceFile().fileName.startsWith(top + path.sep));
const isFunctionValue = (node) => node && (ts.isArrowFunction(node) || ts.isFunctionExpression(node) || ts.isClassExpression(node));

// The library is not built, so each of its exports is mapped to the source that it would be built from.
function sourcesOf(top) {
  const { name, exports } = require(path.join(top, "package.json"));
  const built = (target) => (typeof target === "string" ? target : built(target.import ?? target.default ?? target.types));
  const source = (target) => path.join(top, built(target).replace(/^\.\/(dist\/)?(src\/)?/, "src/").replace(/\.[cm]?js$/, ".ts"));
  return Object.fromEntries(Object.entries(exports).map(([key, target]) => [name + key.slice(1), [source(target)]]));
}

// A parameter or a local variable is not a symbol of the graph, unless a function is written there.
function isSymbol(declaration) {
  if (ts.isParameter(declaration)) return ts.isParameterPropertyDeclaration(declaration, declaration.parent);
  if (!ts.isVariableDeclaration(declaration) && !ts.isBindingElement(declaration)) return true;
  return isFunctionValue(declaration.initializer) || !ts.findAncestor(declaration, ts.isFunctionLike);
}

function symbolAt(node) {
  const symbol = checker.getSymbolAtLocation(node);
  return symbol && symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
}

function describe(declaration) {
  const named = ts.getNameOfDeclaration(declaration);
  const name = named ? named.getText().replace(/^["']|["']$/g, "") : ts.isConstructorDeclaration(declaration) ? "constructor" : "default";
  return [path.relative(root, declaration.getSourceFile().fileName), lineOf(named ?? declaration), name];
}

function report(call, callee) {
  const name = ts.isPropertyAccessExpression(callee) ? callee.name : callee;
  if (!ts.isIdentifier(name) && !ts.isPrivateIdentifier(name)) return;
  const declarations = symbolAt(name)?.declarations ?? [];
  const signature = checker.getResolvedSignature(call)?.declaration;
  const holder = signature && ts.isFunctionTypeNode(signature) ? signature.parent : signature;
  const receiver = name === callee ? undefined : symbolAt(callee.expression);
  console.log(JSON.stringify({
    path: path.relative(root, call.getSourceFile().fileName),
    line: lineOf(name),
    name: name.text,
    is_method: name !== callee && !(receiver && receiver.flags & ts.SymbolFlags.Module),
    judged: declarations.some(isSymbol) || Boolean(signature),
    counts: declarations.some((one) => isInside(one) && isSymbol(one)),
    targets: [...declarations, ...(holder ? [holder] : [])].filter(isInside).map(describe),
  }));
}

function visit(node) {
  if (ts.isCallExpression(node) || ts.isNewExpression(node)) report(node, node.expression);
  if (ts.isJsxOpeningLikeElement(node) && /^[A-Z]|\./.test(node.tagName.getText())) report(node, node.tagName);
  ts.forEachChild(node, visit);
}

for (const name of files) visit(program.getSourceFile(name));
