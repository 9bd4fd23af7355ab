"""Opening a report in Chromium. `tests/conftest.py` has the fixture, `open_report`."""

from pathlib import Path

PHONE, DESKTOP, PAPER = (390, 800), (1200, 900), (700, 1000)  # the last is A4 within its margins

_BOXES = """
const shown = (element) => element.checkVisibility();
const box = (element) => element.getBoundingClientRect();
const tables = [...document.querySelectorAll("table")];
const headings = (table) => [...table.tHead.lastElementChild.cells];
const nameOf = (table) => table.closest("[id]").id;
"""


class Opened:
    """`page` is Playwright's. What the page's policy blocks reaches the console, and so `complaints`."""

    def __init__(self, context, folder, files):
        for name, content in files.items():
            path = Path(folder, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        self.page, self.requests, self.complaints = context.new_page(), [], []
        self.page.on("request", lambda request: self.requests.append(request.url))
        for event in ("console", "pageerror", "dialog"):
            self.page.on(event, lambda complaint: self.complaints.append(complaint))
        self.address = Path(folder, "report.html").as_uri()
        self.page.goto(self.address)

    def column(self, table, title):
        """The cells under a heading, for a CSS selector of the table or of what holds it."""
        place = self.page.locator(f"{table} thead tr:last-child th").all_text_contents().index(title)
        return self.page.locator(f"{table} tbody td:nth-child({place + 1})").all_text_contents()

    def _resize(self, size, media="screen"):
        self.page.set_viewport_size({"width": size[0], "height": size[1]})
        self.page.emulate_media(media=media)

    def _tables_where(self, condition):
        return self.page.evaluate(
            f"() => {{ {_BOXES} return tables.filter((table) => {condition}).map(nameOf) }}"
        )

    def check_offline(self):
        assert self.page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
        assert [url for url in self.requests if not url.startswith("data:")] == [self.address]
        assert self.complaints == []

    def check_on_a_phone(self):
        """Each table starts with its first two EERs in view, and keeps its rows' names there."""
        self._resize(PHONE)
        self.page.evaluate("document.querySelectorAll('details').forEach((one) => (one.open = true))")
        assert self.page.evaluate("document.documentElement.scrollWidth") <= PHONE[0]
        first_eers = "headings(table).filter((th) => /EER/.test(th.textContent)).slice(0, 2)"
        hidden = self._tables_where(
            f"{first_eers}.some((th) => box(th).right > box(table.parentNode).right + 1)"
        )
        assert hidden == [], hidden
        self.page.evaluate("document.querySelectorAll('.scroll').forEach((one) => (one.scrollLeft = 9999))")
        name = "box(table.tBodies[0].rows[0].cells[0])"
        lost = self._tables_where(f"{name}.left < 0 || {name}.right > {PHONE[0] / 2}")
        assert lost == [], lost
        self.page.reload()
        self._resize(DESKTOP)

    def check_in_print(self):
        """Every table is shown, and within the paper's width."""
        self._resize(PAPER, "print")
        cut = self._tables_where(f"!shown(table) || box(table).right > {PAPER[0] + 1}")
        assert cut == [], cut
        assert self.page.evaluate("document.documentElement.scrollWidth") <= PAPER[0]
        self._resize(DESKTOP)

    def check(self):
        """What holds for any report."""
        self.check_offline()
        self.check_in_print()
        self.check_on_a_phone()
