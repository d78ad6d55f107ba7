// Runs the harness and the script named on the command line, and prints what failed.
const fs = require("node:fs");
const vm = require("node:vm");

for (const file of [`${__dirname}/harness.js`, process.argv[2]]) vm.runInThisContext(fs.readFileSync(file, "utf8"), file);
setImmediate(() => process.stdout.write(vm.runInThisContext("report()")));
