def test_the_report_opens_offline_with_the_papers_displays(demo, browser):
    page = browser.new_page()
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    address = (demo[0] / "demo" / "report.html").as_uri()
    page.goto(address)
    assert [url for url in requests if not url.startswith("data:")] == [address]
    for part in ("Generated data", "sparsity", "sup_blurb", "MAP@100", "UCOV@10", "CCOV@10"):
        assert part in page.inner_text("body")
    widths = page.eval_on_selector_all("img", "images => images.map(it => it.naturalWidth)")
    assert len(widths) > 3
    assert min(widths) > 100
