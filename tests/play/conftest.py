import pytest


@pytest.fixture
def site(browser):
    from served_page import Site

    yield (site := Site(browser))
    site.may_reply.set()
    browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
    assert [e for e in browser.get_log("browser") if e["source"] != "network"] == []
    assert not site.crashes
    browser.get("about:blank")
    site.server.shutdown()
