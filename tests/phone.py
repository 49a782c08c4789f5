"""What someone sees of a page on a phone."""

from pathlib import Path

WIDTH = 360

_FAULTS = """
const faults = [], shown = (element) => element.getClientRects().length > 0;
for (const element of document.querySelectorAll("svg text, td, th, p, h2, h3, figcaption")) {
  const text = element.textContent.trim(), box = element.getBoundingClientRect();
  if (!text || !shown(element) || element.closest(arguments[1])) continue;
  const { a, b } = element.getScreenCTM?.() ?? { a: 1, b: 0 };
  const size = Math.hypot(a, b) * parseFloat(getComputedStyle(element).fontSize);
  if (size < 11) faults.push(`${text} is ${size} pixels high`);
  if (box.left < 0 || box.right > arguments[0]) faults.push(`${text} is off the screen`);
  if (element.tagName != "TD") continue;
  const heading = element.closest("table").querySelectorAll("th")[element.cellIndex];
  const label = getComputedStyle(element, "::before").content;
  if (!shown(heading) && label != JSON.stringify(heading.textContent)) {
    faults.push(`${text} has no label`);
  }
  if (box.width < 40) faults.push(`${text} is squeezed`);
}
return faults;
"""


def faults_on_a_phone(browser, path, apart_from="#nothing"):
    """The texts that are too small, cut off, or in a cell whose heading cannot be seen."""
    screen = {"width": WIDTH, "height": 740, "deviceScaleFactor": 1, "mobile": True}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
    browser.get(Path(path).absolute().as_uri())
    assert browser.execute_script("return document.documentElement.scrollWidth") == WIDTH
    return browser.execute_script(_FAULTS, WIDTH, apart_from)
