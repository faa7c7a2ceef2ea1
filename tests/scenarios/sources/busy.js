// Compiled code, garbage, a worker thread, the thread pool, a child and a signal.
const { Worker, isMainThread } = require("worker_threads");

function hot() {
  let sum = 0;
  for (let i = 0; i < 300000; i++) sum += JSON.parse(JSON.stringify({ i })).i % 7;
  return sum;
}

console.log(hot());
if (isMainThread) {
  new Worker(__filename).on("exit", () => {
    require("crypto").pbkdf2("a", "b", 100000, 8, "sha256", (error, key) => {
      console.log(require("child_process").execSync("echo child").toString(), key.toString("hex"));
      const alive = setTimeout(() => {}, 60000);
      process.on("SIGUSR2", () => clearTimeout(alive)).kill(process.pid, "SIGUSR2");
    });
  });
}
