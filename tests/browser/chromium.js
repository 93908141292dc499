// The system's Chromium, so that Playwright downloads no browser.
export const launchOptions = { executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" };
