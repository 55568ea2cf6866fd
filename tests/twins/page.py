"""Reading a report's page without a browser."""

from html.parser import HTMLParser
from urllib.parse import unquote

MARKUP = '<i id="x">a & "b"</i> {{ 1 }}'


class Page(HTMLParser):
    def __init__(self, folder):
        super().__init__()
        self.folder, self.tags, self.parts = folder, [], []
        self.html = (folder / "report.html").read_text(encoding="utf-8")
        self.feed(self.html)
        self.text = " ".join(" ".join(self.parts).split())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.parts.append(data.strip())

    def links(self):
        return [unquote(a[key]) for _, a in self.tags for key in ("src", "href") if key in a]

    def dead_links(self):
        anchors = {f"#{a['id']}" for _, a in self.tags if "id" in a}
        links = [link for link in self.links() if not link.startswith("data:")]
        return [
            link for link in links if link not in anchors and not (self.folder / link).is_file()
        ]
