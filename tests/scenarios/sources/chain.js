// main calls outer, which calls hot, for as many seconds of CPU time as the argument says.
function hot(x) {
  for (let i = 0; i < 200000; i++) {
    x = (Math.imul(x, 1103515245) + 12345) | 0;
    if (i % 50000 === 7) x ^= [x, i].map(String).join("").length;
  }
  return x;
}

function outer(seconds) {
  const start = process.cpuUsage();
  for (let x = 1; process.cpuUsage(start).user < seconds * 1e6; ) x = hot(x);
}

function main() {
  outer(Number(process.argv[2]));
  console.log("done", process.execArgv, process.env.NODE_OPTIONS);
  if (process.argv[3]) process.kill(process.pid, process.argv[3]);
}

main();
