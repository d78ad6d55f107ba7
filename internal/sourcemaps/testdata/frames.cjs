// Loads a script under a census, and prints the frames that V8 reports and the
// text of each script as V8 saw it.
const { Session } = require("node:inspector");
const { fileURLToPath } = require("node:url");

const session = new Session();
session.connect();
session.post("HeapProfiler.startSampling", { samplingInterval: 1 });
require(process.argv[2]);
session.post("HeapProfiler.stopSampling", (_, { profile }) => {
  session.post("Debugger.enable");
  const frames = [];
  const scripts = {};
  (function visit({ callFrame: { functionName, url, scriptId, lineNumber, columnNumber }, children }) {
    const file = url.startsWith("file:") ? fileURLToPath(url) : url;
    if (file.startsWith(process.cwd())) {
      frames.push({ Function: functionName, File: file, Line: lineNumber + 1, Column: columnNumber + 1, Start: lineNumber + 1 });
      session.post("Debugger.getScriptSource", { scriptId }, (_, { scriptSource }) => (scripts[file] = scriptSource));
    }
    children.forEach(visit);
  })(profile.head);
  console.log(JSON.stringify({ frames, scripts }));
});
