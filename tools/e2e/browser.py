"""Chromium, for the tests of pages."""
import unittest
from pathlib import Path

from support import Case

try:
    from selenium import webdriver
    from selenium.webdriver.chrome.service import Service
    from selenium.webdriver.common.keys import Keys
except ImportError:
    webdriver = Keys = None

CHROMIUM = Path("/usr/bin/chromium")
DRIVER = Path("/usr/bin/chromedriver")


@unittest.skipUnless(webdriver and CHROMIUM.exists() and DRIVER.exists(),
                     "needs chromium, chromium-driver and python3-selenium")
class InBrowser(Case):
    """A test also fails if its page logs an error."""

    @classmethod
    def setUpClass(cls):
        options = webdriver.ChromeOptions()
        options.binary_location = str(CHROMIUM)
        # Chromium's sandbox does not start as root, which containers run as.
        for flag in ["--headless", "--no-sandbox", "--disable-dev-shm-usage", "--disable-background-networking",
                     "--window-size=1400,900"]:
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        cls.browser = webdriver.Chrome(service=Service(str(DRIVER)), options=options)
        cls.addClassCleanup(cls.browser.quit)

    def tearDown(self):
        self.assertEqual(self.browser.get_log("browser"), [])

    def visit(self, page):
        self.browser.get(page.as_uri())
        self.settle()

    def settle(self):
        self.browser.execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")

    def texts(self, selector):
        return self.browser.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map(it => it.textContent)", selector)

    def text(self, selector):
        return "\n".join(self.texts(selector))

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def press(self, *keys):
        self.browser.switch_to.active_element.send_keys(*keys)
