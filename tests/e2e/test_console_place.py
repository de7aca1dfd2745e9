"""The console keeps its user's place: in the address, and under the pointer."""

import pytest
from playwright.sync_api import expect

from harness.console import button, centre, ids, rated, reload, settle, shown, visit
from senserec import sample

SCALE = {"min": 1, "max": 5}


def shelf_of(system, count):
    shelf = system.collection(slots={"title": "title"}, ratings=SCALE)
    shelf.add_documents({"id": f"{n:02}", "title": f"Tale number{n}"} for n in range(count))
    return shelf


def turn_to(page, within, number):
    for at in range(1, number):
        button(page.locator(within), "Next").click()
        expect(page.locator(f"{within} .pager")).to_contain_text(f"{10 * at + 1} to")


def test_back_returns_to_the_same_page_and_place(page, books):
    visit(page, "topics", books)
    page.locator(".topic h2 a").first.click()
    turn_to(page, "main", 2)
    before, link = shown(page, "main"), page.locator(".card h3 a").last
    place = centre(link)
    link.click()
    expect(page.get_by_label("Similar", exact=True)).to_be_visible()
    page.go_back()
    expect(page.locator(".pager")).to_contain_text("11 to")
    page.wait_for_function("() => scrollY > 0")
    assert (shown(page, "main"), centre(link)) == (before, place)


@pytest.mark.parametrize("step", ["back", "space"])
def test_a_chosen_sense_stays(page, books, step):
    visit(page, "explore", books, query="vessel")
    page.get_by_label("Sense of vessel").select_option("vessel.n.03")
    settle(page)
    if step == "back":
        page.locator("aside h3 a").first.click()
        expect(page.get_by_label("Similar", exact=True)).to_be_visible()
        page.go_back()
    else:
        with page.expect_response("**/search"):
            page.get_by_role("searchbox").press("End")
            page.keyboard.press(" ")
    settle(page)
    expect(page.get_by_label("Sense of vessel")).to_have_value("vessel.n.03")


def test_a_word_is_in_any_sense_until_one_is_chosen(page, books):
    visit(page, "explore", books, query="plant")
    menu = page.get_by_label("Sense of plant")
    expect(menu.locator(":checked")).to_have_text("any sense")
    likeliest = books.read_query("plant")[0]["synset"]
    menu.select_option(likeliest)
    settle(page)
    assert shown(page) == ids(books.search("plant", senses={"plant": likeliest}))
    menu.select_option(label="any sense")
    settle(page)
    assert shown(page) == ids(books.search("plant"))


def test_senses_keeps_its_text(page):
    visit(page, "senses")
    page.get_by_label("Text").fill("The poodle slept.")
    button(page, "Compare").click()
    page.get_by_role("link", name="Queues").click()
    expect(page.get_by_role("heading", name="Lanes")).to_be_visible()
    page.go_back()
    expect(page.get_by_label("Text")).to_have_value("The poodle slept.")
    reload(page)
    expect(page.get_by_label("Text")).to_have_value("The poodle slept.")
    expect(page.locator("tbody")).to_contain_text("poodle.n.01")


def test_senses_says_when_it_compares_only_part_of_a_text(page):
    visit(page, "senses")
    page.get_by_label("Text").select_text()
    page.keyboard.insert_text("A dog. " * 300)
    expect(page.locator("main")).to_contain_text("first 2,000 of 2,100 characters")


def test_a_topic_is_the_same_after_a_refit(page, system):
    shelf, books = system.collection(slots=sample.SETTINGS["slots"]), list(sample.books())
    shelf.add_documents(books[:60])
    shelf.train()
    visit(page, "topics", shelf)
    page.locator(".topic h2 a").first.click()
    expect(page.locator(".card").first).to_be_visible()
    before = shown(page, "main")
    shelf.add_documents(books[60:64])
    shelf.train()
    reload(page)
    after = shown(page, "main")
    assert len({*before} & {*after}) > len(before) / 2
    [name] = [topic["name"] for topic in shelf.topics() if topic["documents"][0] == after[0]]
    expect(page.locator("h1")).to_have_text(name)
    visit(page, "topics", shelf, topic=999, name=name)
    expect(page.locator("main")).to_contain_text("This topic is gone")


def click_twice(page, control):
    """The second click comes once the first has had its effect, and whatever that redraws."""
    place = centre(control)
    for _ in range(2):
        with page.expect_response("**/v1/jobs/*"):
            page.mouse.click(*place)
        page.evaluate("fetch('health/ready').then(answer => answer.text())")
        settle(page)


def test_a_second_click_on_a_star_rates_no_other_document(page, system):
    shelf = shelf_of(system, 5)
    visit(page, "recommendations", shelf)
    first = shown(page)[0]
    click_twice(page, button(page, "4 of 5").first)
    assert rated(shelf, "guest") == {first: 4}


def test_a_second_click_on_mute_mutes_no_other_concept(page, books):
    books.add_ratings([row | {"user": "muter"} for row in sample.ratings() if row["user"] == "ada"])
    visit(page, "profile", books, user="muter")
    mute = page.get_by_role("button", name="Mute ").first
    click_twice(page, mute)
    assert books.user("muter")["preferences"]["mute"] == []
    with page.expect_response("**/v1/jobs/*"):
        mute.dblclick()
    settle(page)
    assert len(books.user("muter")["preferences"]["mute"]) == 1


def test_a_link_to_a_missing_collection_opens_no_other(page, system, books):
    visit(page, "explore", system.client.collection("missing"))
    expect(page.locator("main")).to_contain_text("No collection “missing”")
    page.get_by_role("link", name="Import").click()
    expect(page.get_by_label("Into collection")).to_have_value("missing")


def test_a_click_straight_after_typing_a_user_is_that_users(page, system):
    shelf = shelf_of(system, 5)
    visit(page, "recommendations", shelf)
    first, place = shown(page)[0], centre(button(page, "4 of 5").first)
    page.get_by_label("User").fill("ann")
    page.mouse.click(*place, delay=150)  # a slow press, during which answers arrive
    expect(page.get_by_label("Rated", exact=True)).to_contain_text("1 rating")
    assert (rated(shelf, "ann"), rated(shelf, "guest")) == ({first: 4}, {})
    page.get_by_label("User").fill("bob")
    page.locator(".card h3 a").first.click()
    expect(page.get_by_label("Similar", exact=True)).to_be_visible()
    expect(page.get_by_label("User")).to_have_value("bob")


def test_a_space_after_a_users_name_makes_no_other_user(page, books):
    visit(page, "recommendations", books)
    page.get_by_label("User").fill("ada ")
    page.keyboard.press("Enter")
    expect(page.locator("aside")).to_contain_text(f"{len(rated(books, 'ada'))} ratings")


def test_rating_all_of_the_last_page_leaves_the_others_in_reach(page, system):
    shelf = shelf_of(system, 12)
    visit(page, "recommendations", shelf)
    turn_to(page, "section", 2)
    for done, document in enumerate(shown(page), 1):
        button(page.locator(f'section [data-id="{document}"]'), "3 of 5").click()
        expect(page.locator("aside")).to_contain_text(f"{done} rating")
    settle(page)
    expect(button(page.locator("section"), "Previous")).to_be_enabled()
    reload(page)
    assert len(shown(page)) == 10


def test_a_changed_rating_keeps_its_page(page, system):
    shelf = shelf_of(system, 25)
    shelf.add_ratings({"user": "guest", "document": f"{n:02}", "rating": 3} for n in range(25))
    visit(page, "recommendations", shelf)
    turn_to(page, "aside", 3)
    with page.expect_response("**/v1/jobs/*"):
        button(page.locator("aside"), "5 of 5").first.click()
    page.evaluate("fetch('health/ready').then(answer => answer.text())")
    settle(page)
    expect(page.locator("aside .pager")).to_contain_text("21 to 25")


def test_ratings_are_newest_first_and_can_be_searched(page, system):
    shelf = shelf_of(system, 5)
    for document in ("01", "03", "00"):
        shelf.rate("guest", document, 4)
    visit(page, "recommendations", shelf)
    titles = page.locator("aside .card > a")
    expect(titles).to_have_text(["Tale number0", "Tale number3", "Tale number1"])
    page.get_by_label("Search the ratings").fill("number3")
    expect(titles).to_have_text(["Tale number3"])
