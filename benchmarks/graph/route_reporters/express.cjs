// What an Express 4 application's router stack holds:  node express.cjs src/app.js
const path = require("path");

function prefixOf(layer) {
  let key = 0;
  return layer.regexp.source
    .replace(/^\^|\\\/\?\(\?=\\\/\|\$\)$/g, "")
    .replace(/\(\?:(\\\/)?\(\[\^\\?\/\]\+\?\)\)/g, (_, slash) => `${slash ?? ""}:${layer.keys[key++].name}`)
    .replaceAll("\\", "");
}

function* routes(stack, prefix) {
  for (const layer of stack) {
    if (layer.handle.stack) yield* routes(layer.handle.stack, prefix + prefixOf(layer));
    for (const own of [layer.route?.path ?? []].flat()) {
      for (const method of Object.keys(layer.route.methods)) {
        yield [method === "_all" ? "ANY" : method.toUpperCase(), (prefix + own).replace(/(.)\/$/, "$1"), null];
      }
    }
  }
}

console.log(JSON.stringify([...routes(require(path.resolve(process.argv[2]))._router.stack, "")]));
process.exit();
