// Spends time in functions of several shapes, and prints its pid. Its text is not all Latin-1: 上
const { Worker, isMainThread } = require("worker_threads");

class Shape {
  method(x) {
    let kept = x;
    const closure = () => this && kept++;
    return größe𝒳(closure());
  }
}

function größe𝒳(x) {
  return holder.assigned(x) + 1;
}

const holder = {};
holder.assigned = function (x) {
  return [x].map((each) => far(each) + 1)[0];
};

function spin(x) {
  const garbage = [];
  for (let i = 0; i < 3e6; i++) garbage[i % 1e5] = { x: (x = (x * 31 + i) | 0) };
  return x;
}

const lines = "\n".repeat(20000);
const far = require("vm").runInThisContext(
  `(spin) => {${lines}return function far(x) { return spin(x) + 1 } }`,
  { filename: "/far/shapes.js", lineOffset: 7 },
)(spin);

function inWorker() {
  return spin(1) + 1;
}

if (isMainThread) {
  console.log(process.pid);
  new Shape().method(1);
  // In old versions a worker empties the perf map.
  if (process.execArgv.includes("--perf-basic-prof")) inWorker();
  else new Worker(__filename);
} else {
  inWorker();
}
