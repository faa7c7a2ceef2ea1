// Functions so short that many samples land where a frame is not yet built, or is already gone.
function one(x) { return x + 1; }
function two(x) { return one(x) + one(x >> 1); }
function three(x) { return (two(x) + two(x >> 1)) & 255; }
function four(x) { for (let i = 0; i < 100000; i++) x = three(x); return x; }

while (process.cpuUsage().user < 0.6e6) four(1);
