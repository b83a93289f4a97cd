"""The explorer: one page that serves as an offline file, in a notebook, and as the web UI."""

from explanet.report.explorer.assets import STATIC
from explanet.report.explorer.content import payload
from explanet.report.explorer.pages import MARK, notebook_frame, offline_page, service_page

__all__ = ["MARK", "STATIC", "notebook_frame", "offline_page", "payload", "service_page"]
