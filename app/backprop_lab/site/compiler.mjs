// Runs compiler.py in Pyodide under Node: node compiler.mjs PYODIDE_FOLDER STDLIB_ZIP
// It turns source.zip in the working folder into compiled.zip.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const [folder, stdLibURL] = process.argv.slice(2);
const { loadPyodide } = await import(pathToFileURL(join(folder, "pyodide.mjs")));
// A fixed hash seed keeps the bytecode, and so the release's name, the same from build to build.
// Without column ranges it is much smaller, and tracebacks still have their line numbers.
const pyodide = await loadPyodide({ stdLibURL, env: { PYTHONHASHSEED: "0", PYTHONNODEBUGRANGES: "1" } });
pyodide.FS.writeFile("source.zip", readFileSync("source.zip"));
try {
  pyodide.runPython(readFileSync(new URL("compiler.py", import.meta.url), "utf8"));
  pyodide.runPython('compile_archive("source.zip", "compiled.zip")');
  writeFileSync("compiled.zip", pyodide.FS.readFile("compiled.zip"));
} catch (error) {
  console.error(error.type ? pyodide.runPython("import sys; f'Error: {sys.last_exc}'") : `${error}`);
  process.exitCode = 1;
}
