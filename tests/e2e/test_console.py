"""The console in a real Chromium: signing in, and the views that show a collection."""

import re
from urllib.parse import urljoin

import pytest
from playwright.sync_api import expect

from harness.console import MARKUP, button, ids, reload, settle, shown, visit
from harness.servers import eventually
from senserec import sample
from senserec.wsd.methods import BUILT_IN

VIEWS = "explore recommendations profile topics similar senses insights import settings queues"


def test_the_printed_link_signs_in_once_and_holds_no_key(stranger, system):
    eventually(lambda: "#ticket=" in system.log.read_text(), 30)
    assert system.settings["api_key"] not in system.log.read_text()
    link = system.run("console").stdout.strip()
    stranger.goto(link)
    expect(stranger.get_by_role("navigation")).to_be_visible()
    assert "ticket" not in stranger.url
    stranger.reload()
    stranger.get_by_role("button", name="Sign out").click()
    expect(stranger.get_by_label("API key")).to_be_visible()
    stranger.refusals.append(401)
    stranger.goto(link)
    expect(stranger.locator(".failure")).to_contain_text("has been used")


def test_a_key_is_offered_only_what_it_may_do_until_it_is_revoked(stranger, system, books):
    def sign_in(key):
        stranger.get_by_label("API key").fill(key)
        stranger.keyboard.press("Enter")

    keys = {r: system.client.create_key(r, [books.name]) for r in ("read", "feedback", "write")}
    stranger.refusals += [401, 403]
    stranger.goto(system.url)
    for key, words in ("wrong", "not valid"), (keys["feedback"]["key"], "may not read"):
        sign_in(key)
        expect(stranger.locator(".failure")).to_contain_text(words)
    sign_in(keys["read"]["key"])
    settle(stranger)
    expect(stranger.get_by_role("link", name="Import")).to_have_count(0)
    for view in ("explore", "profile", "settings", "queues"):
        visit(stranger, view, books, user="ada")
        writing = stranger.locator("main button:visible:enabled:not(.pager *), .failure")
        expect(writing).to_have_count(0)
    system.client.revoke_key(keys["read"]["id"])
    stranger.get_by_role("link", name="Topics").click()
    expect(stranger.locator(".sign-in .failure")).to_contain_text("Sign in again")
    sign_in(keys["write"]["key"])
    stranger.get_by_role("link", name="Settings").click()
    expect(button(stranger, "Save")).to_be_enabled()
    expect(stranger.get_by_role("link", name=re.compile("Keys|Delete"))).to_have_count(0)


def test_search_is_corrected_narrowed_and_sorted_and_left_out_of_insights(page, system):
    shelf = system.collection(slots={"title": "title", "brand": "tags"})
    shelf.add_documents(
        {"id": str(n), "title": "Corner sofa", "brand": ["Oslo", "Lund"][n % 2], "price": 100 * n}
        for n in range(1, 8)
    )
    shelf.add_events({"user": user, "document": "3", "type": "click"} for user in "abc")
    bodies = []
    page.route("**/v1/**", lambda r: (bodies.append(r.request.post_data_json or {}), r.fallback()))
    visit(page, "explore", shelf)
    page.get_by_role("searchbox").press_sequentially("cornre sofa")
    expect(page.locator("section")).to_contain_text("7 results. “cornre” was read as corner")
    page.get_by_label("brand").select_option(label="Lund (4)")
    page.get_by_label("price to").fill("500")
    page.keyboard.press("Enter")
    page.get_by_label("Sort by").select_option("price:desc")
    reload(page)
    assert shown(page) == ["5", "3", "1"]
    brands = page.get_by_label("brand").locator("option")
    expect(brands).to_have_text(["any", "Lund (3)", "Oslo (2)"])
    expect(page.get_by_label("Trending")).to_contain_text("3 users")
    assert {body["insights"] for body in bodies if "limit" in body} == {False}


def test_insights_are_charted_and_a_search_that_found_nothing_gets_a_synonym(page, system):
    shelf = system.collection(slots={"title": "title"}, placements={"home": {"split": {}}})
    shelf.add_documents([{"id": "1", "title": "Kubernetes"}])
    answers = [shelf.recommend(user, placement="home").answer for user in "abcd"]
    shelf.record("a", "1", "click", answer=answers[0])
    shelf.search("k8s")
    eventually(lambda: [each["answers"] for each in shelf.insights()["placements"]] == [4, 1])
    eventually(lambda: shelf.insights()["searches_without_results"])
    visit(page, "insights", shelf)
    rates = page.get_by_label("Click rate by placement")
    expect(rates.locator(".figure")).to_have_text(["25.0%", "0.0%"])
    expect(page.get_by_label("home by day").locator("li").last).to_contain_text(
        "4 answers, 1 click"
    )
    expect(page.get_by_label("Comparison: home")).to_contain_text("too few people")
    page.get_by_label("Synonym of k8s").fill("kubernetes")
    button(page, "Add synonym").click()
    expect(page.locator(".fruitless")).to_contain_text("It now finds 1 document")


def test_search_marks_matches_and_a_sense_can_be_switched(page, books):
    visit(page, "explore", books)
    first = shown(page)
    page.get_by_role("button", name="Next").click()
    expect(page.locator(".pager")).to_contain_text("11 to 20")
    assert not set(first) & set(shown(page))
    page.get_by_role("searchbox").fill("vessel")
    sense = page.get_by_label("Sense of vessel")
    sense.focus()
    for synset in ("vessel.n.03", "vessel.n.02"):
        sense.select_option(synset)
        settle(page)
        assert shown(page) == ids(books.search("vessel", senses={"vessel": synset}))
    expect(sense).to_be_focused()
    expect(page.locator("mark", has_text="ship").first).to_be_visible()


def test_a_late_answer_does_not_replace_a_newer_one(page, books):
    visit(page, "explore", books)
    held = []
    page.route("**/search", lambda route: held.append(route), times=1)
    with page.expect_request("**/search") as slow:
        page.get_by_role("searchbox").fill("whale")
    while not held:
        page.wait_for_timeout(10)
    page.get_by_role("searchbox").fill("murder")
    expect(page.get_by_label("Sense of murder")).to_be_visible()
    held[0].continue_()
    slow.value.response().finished()
    page.evaluate("fetch('health/live').then(answer => answer.json())")
    assert shown(page) == ids(books.search("murder"))


def test_a_rating_by_keyboard_changes_recommendations_and_keeps_focus(page, books):
    visit(page, "explore", books, user="clicker", query="whale")
    expect(suggested := page.locator("aside").first).to_contain_text("A general suggestion")
    page.get_by_role("button", name="1 of 5").first.focus()
    for key in [*["ArrowRight"] * 4, "Enter"]:
        page.keyboard.press(key)
    expect(suggested).to_contain_text("Because you liked")
    assert shown(page, "[aria-label=Recommendations]") == ids(books.recommend("clicker", 4))

    page.get_by_role("link", name="See all").click()
    expect(page.locator(".reasons").first).to_contain_text("Because you liked “")
    top = shown(page)[0]
    page.get_by_role("button", name="5 of 5").first.press("Enter")
    expect(page.locator(f'aside [data-id="{top}"]')).to_have_count(1)
    expect(page.locator(f'section [data-id="{top}"] .star:focus')).to_have_count(1)
    expect(page.locator("aside")).to_contain_text("2 ratings")
    button(page, "Update").click()
    expect(page.locator(f'section [data-id="{top}"]')).to_have_count(0)
    button(page, "Clear").first.click()
    button(page, "Update").click()
    expect(page.locator(f'section [data-id="{top}"]')).to_have_count(1)


@pytest.mark.parametrize(
    ("low", "high", "press", "rating"),
    [(0, 1, "Dislike", 0), (-1, 1, "Like", 1), (0.5, 5, "3.5 of 5", 3.5), (0, 100, "Rate", 85)],
)
def test_any_scale_can_be_rated_on(page, system, low, high, press, rating):
    shelf = system.collection(ratings={"min": low, "max": high})
    shelf.add_documents([{"id": "a/b?", "title": "One"}])
    visit(page, "explore", shelf)
    if press == "Rate":
        page.get_by_role("spinbutton").fill(str(rating))
    page.get_by_role("button", name=press, exact=True).click()
    expect(page.locator("aside").first).to_contain_text("Nothing left")
    [row] = system.http.get(f"{shelf.path}/ratings").json()["items"]
    assert (row["user"], row["document"], row["rating"]) == ("guest", "a/b?", rating)


def test_a_profile_is_charted_and_its_concepts_boosted_and_muted(page, books):
    books.add_ratings([row | {"user": "tuner"} for row in sample.ratings() if row["user"] == "ada"])
    visit(page, "profile", books, user="tuner")
    assert page.locator(".concept.against .bar span").first.bounding_box()["width"] > 0
    boost, mute = (button(page, f"{verb} science fiction").first for verb in ("Boost", "Mute"))
    boost.press("Enter")
    expect(boost).to_have_attribute("aria-pressed", "true")
    settle(page)
    assert books.profile("tuner")["preferences"] == {"boost": ["science fiction"], "mute": []}
    books.adjust_preferences("tuner", interests="set elsewhere")
    mute.press("Enter")
    expect(boost).to_have_attribute("aria-pressed", "false")
    expect(mute).to_be_focused()
    settle(page)
    stated = {"interests": "set elsewhere", "mute": ["science fiction"], "boost": []}
    assert books.profile("tuner")["preferences"] == stated
    button(page, "Update").click()
    expect(mute).to_have_count(0)
    button(page.get_by_role("group", name="Muted"), "science fiction").click()
    button(page, "Update").click()
    expect(mute).to_have_attribute("aria-pressed", "false")


def test_every_built_in_disambiguator_is_compared(page):
    visit(page, "senses")
    page.get_by_label("Text").fill("The poodle slept.")
    page.get_by_role("button", name="Compare").click()
    cells = page.get_by_role("row").filter(has_text="poodle.n.01").locator("code")
    expect(cells).to_have_text(["poodle.n.01"] * len(BUILT_IN))
    expect(page.get_by_role("columnheader")).to_have_text(["Word", *BUILT_IN])


def test_senses_explains_its_methods_and_tags(page):
    visit(page, "senses", text="The poodle slept.")
    expect(page.locator("tbody tr").first).to_contain_text("noun (NN)")
    for name in BUILT_IN:
        expect(page.locator(f'dt:text-is("{name}") + dd')).not_to_be_empty()


def test_the_picker_shows_a_long_name_and_half_stars_fit_a_finger(page, system):
    shelf = system.client.collection("spring-catalogue-2027")
    shelf.configure(ratings={"min": 0.5, "max": 5})
    shelf.add_documents([{"id": "1", "title": "One"}])
    visit(page, "explore", shelf)
    widths = [page.get_by_label("Collection").bounding_box()["width"]]
    page.set_viewport_size({"width": 375, "height": 700})
    widths.append(button(page, "3.5 of 5").bounding_box()["width"])
    assert (widths[0] > 160, widths[1] >= 24) == (True, True)


def test_confidence_is_shown_where_a_method_estimates_it(page):
    def doubt(route):
        answer = route.fetch().json()
        for token in answer["items"][0]["tokens"]:
            token["confidence"] = 0.42 if route.request.post_data_json["wsd"] == "shmm" else 1
        route.fulfill(json=answer)

    page.route("**/analyze", doubt)
    visit(page, "senses")
    row = page.locator("tbody tr").first
    expect(row.locator(".confidence:has(.bar)")).to_contain_text(["42%"])
    expect(row).not_to_contain_text("100%")


def test_a_topic_leads_to_its_documents_and_on_to_similar_ones(page, books):
    visit(page, "topics", books)
    page.locator(".topic h2 a").first.click()
    page.locator(".card h3 a").first.click()
    expect(page.locator("[aria-label=Similar] .reasons")).to_have_count(10)
    expect(page.locator("h1")).to_be_focused()
    document = page.locator("dd").first.inner_text()
    assert shown(page, "[aria-label=Related]") == ids(books.related(document))


def test_markup_stays_text_and_offsets_count_code_points(page, system):
    shelf = system.collection(slots={"title": "title", MARKUP: "tags", "text": "text"})
    text = ["first", f"🐳🐳 {MARKUP} {'long ' * 80} 🐳 The whale dived."]
    document = {"id": MARKUP, "title": MARKUP, MARKUP: [MARKUP], "text": text}
    shelf.add_documents([document, document | {"id": "twin"}, {"id": "other", "text": "A cat."}])
    system.http.post(f"{shelf.path}/documents", params={"filename": MARKUP}, json=[document])
    shelf.add_ratings([{"user": MARKUP, "document": MARKUP, "rating": 5}])
    for view in ("recommendations", "profile", "similar", "import", "explore"):
        visit(page, view, shelf, user=MARKUP, document=MARKUP, query="whale")
        expect(page.locator("main")).to_contain_text(MARKUP)
        expect(page.locator("main img, main b, main [role=alert]")).to_have_count(0)
    expect(page.locator("mark")).to_have_text(["whale"] * 2)


def test_no_view_scrolls_sideways_on_a_phone(page, books):
    page.set_viewport_size({"width": 375, "height": 700})
    given = {"user": "ada", "query": "sea voyage", "document": sample.books()[0]["id"]}
    for view in VIEWS.split():
        visit(page, view, books, **given)
        expect(page.locator(".failure")).to_have_count(0)
        assert page.evaluate("document.documentElement.scrollWidth") <= 375, view


def test_the_docs_page_works_under_a_prefix_that_the_proxy_does_not_name(browser, system):
    with browser.new_page() as page:
        root, urls = f"{system.url}/shop", []
        page.on("request", lambda request: urls.append(request.url))

        def strip_prefix(route):
            route.fulfill(response=route.fetch(url=route.request.url.replace(root, system.url)))

        page.route(f"{root}/**", strip_prefix)
        page.goto(urljoin(f"{root}/docs", system.http.get("/docs").headers["Location"]))
        page.locator('[data-path="/health/live"]').click()
        page.get_by_role("button", name="Try it out").click()
        page.get_by_role("button", name="Execute").click()
        expect(page.locator(".live-responses-table")).to_contain_text('"live"')
    assert f"{root}/health/live" in urls
