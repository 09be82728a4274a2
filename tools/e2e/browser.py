"""Chromium and Firefox, for the tests of pages."""
import shutil
import tempfile
import unittest

from support import Case

try:
    from selenium import webdriver
    from selenium.webdriver.chrome.service import Service as ChromiumService
    from selenium.webdriver.common.keys import Keys
    from selenium.webdriver.firefox.service import Service as FirefoxService
    from selenium.webdriver.support.wait import WebDriverWait
except ImportError:
    webdriver = Keys = None

WINDOW = (1400, 900)


def programs(*names):
    """Their paths. Without one of them, or without Selenium, the test is skipped."""
    paths = [shutil.which(name) for name in names]
    if not webdriver or not all(paths):
        raise unittest.SkipTest(f"needs {', '.join(names)} and python3-selenium")
    return paths


class InBrowser(Case):
    """Runs in Chromium. A test also fails if its page logs an error."""

    @classmethod
    def start_browser(cls):
        browser, driver = programs("chromium", "chromedriver")
        options = webdriver.ChromeOptions()
        options.binary_location = browser
        # Chromium's sandbox does not start as root, which containers run as.
        for flag in ["--headless", "--no-sandbox", "--disable-dev-shm-usage", "--disable-background-networking"]:
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        return webdriver.Chrome(service=ChromiumService(driver), options=options)

    def errors(self):
        """What the page has logged since the last call."""
        return self.browser.get_log("browser")

    @classmethod
    def setUpClass(cls):
        cls.browser = cls.start_browser()
        cls.addClassCleanup(cls.browser.quit)
        cls.browser.set_window_size(*WINDOW)

    def tearDown(self):
        self.assertEqual(self.errors(), [])

    def visit(self, page, fragment=""):
        self.browser.get(page.as_uri() + fragment)
        self.settle()

    def settle(self):
        self.browser.execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")

    def wait_until(self, condition):
        WebDriverWait(self.browser, 60, poll_frequency=0.02).until(lambda _: condition())

    def set_width(self, width):
        self.browser.set_window_size(width, WINDOW[1])
        self.wait_until(lambda: 0 <= width - self.browser.execute_script("return innerWidth") < 40)
        self.settle()

    def resize(self, width):
        """Until the end of the test."""
        self.addCleanup(self.set_width, WINDOW[0])
        self.set_width(width)

    def texts(self, selector):
        return self.browser.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map(it => it.textContent)", selector)

    def text(self, selector):
        return "\n".join(self.texts(selector))

    def boxes(self, selector):
        """Where each element is in the window: left, right, top, bottom and width, with its text."""
        return self.browser.execute_script("""return [...document.querySelectorAll(arguments[0])]
            .map(it => ({...it.getBoundingClientRect().toJSON(), text: it.textContent}))""", selector)

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def press(self, *keys):
        self.browser.switch_to.active_element.send_keys(*keys)

    def drag(self, selector, pixels):
        actions = webdriver.ActionChains(self.browser, duration=0)
        actions.click_and_hold(self.find(selector)).move_by_offset(pixels, 0).release().perform()


class InFirefox(InBrowser):
    """As a test's first base class, this has it run in Firefox instead."""

    @classmethod
    def start_browser(cls):
        browser, driver = programs("firefox-esr", "geckodriver")
        options = webdriver.FirefoxOptions()
        options.binary_location = browser
        options.add_argument("--headless")
        # Its driver cannot be asked for the console, so errors are read from what Firefox prints.
        options.set_preference("devtools.console.stdout.content", True)
        cls.log = tempfile.NamedTemporaryFile("r", errors="replace")
        cls.addClassCleanup(cls.log.close)
        return webdriver.Firefox(service=FirefoxService(driver, log_path=cls.log.name), options=options)

    def errors(self):
        return [line for line in self.log.readlines() if "JavaScript error: file:" in line]
