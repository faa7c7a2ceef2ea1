// Runs a list of steps on a page in headless Chromium, and prints what it saw as JSON.
// Usage: node browser.js CHROMIUM URL STEPS, where STEPS is a JSON array of [action, ...arguments].
import { chromium } from 'playwright-core';

const [executablePath, url, steps] = process.argv.slice(2);
const browser = await chromium.launch({ executablePath, args: ['--disable-quic'] });
const page = await browser.newPage({ viewport: { width: 1280, height: 900 }, offline: true });
const seen = { complaints: [], requests: [] };
page.on('console', (message) => {
  if (['error', 'warning'].includes(message.type())) seen.complaints.push(message.text());
});
page.on('pageerror', (error) => seen.complaints.push(String(error)));
page.on('dialog', (dialog) => seen.complaints.push(dialog.message()) && dialog.dismiss());
page.on('request', (request) => seen.requests.push(request.url()));

// Across is a share of the element's width, and down is in pixels.
async function point(selector, across, down) {
  await page.locator(selector).scrollIntoViewIfNeeded();
  const { x, y, width } = await page.locator(selector).boundingBox();
  await page.mouse.move(x + across * width, y + down);
}

const actions = {
  point,
  click: (selector) => page.locator(selector).click(),
  keys: async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  },
  type: (text) => page.keyboard.type(text),
  down: () => page.mouse.down(),
  up: () => page.mouse.up(),
  open: (selector, file) => page.locator(selector).setInputFiles(file),
  save: async (selector, file) => {
    const download = page.waitForEvent('download');
    await page.locator(selector).click();
    await (await download).saveAs(file);
  },
  wait: (selector) => page.locator(selector).first().waitFor(),
  text: async (name, selector) => {
    seen[name] = await page.locator(selector).allTextContents();
  },
  rows: async (name, selector) => {
    seen[name] = await page
      .locator(`${selector} tbody tr`)
      .evaluateAll((rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent)));
  },
  pixel: async (name, across, down) => {
    seen[name] = await page.locator('#flame').evaluate((canvas, [share, y]) => {
      const copy = new OffscreenCanvas(1, 1).getContext('2d');
      copy.drawImage(canvas, -Math.round(share * canvas.width), -y);
      return [...copy.getImageData(0, 0, 1, 1).data];
    }, [across, down]);
  },
};

try {
  await page.goto(url);
  for (const [action, ...words] of JSON.parse(steps)) await actions[action](...words);
  console.log(JSON.stringify(seen));
} finally {
  await browser.close();
}
