//! Windows, panels and labels: from Luau to a client's replica, and its answers back.

mod support;

use coldflame_protocol::frame::{FrameBuilder, Record, Table};
use coldflame_protocol::interface::{Node, Offer};
use coldflame_protocol::message::Features;
use coldflame_protocol::{Action, Components, EntityId, Fields, FrameQueue, Replica, Splice, Value, ViewHeader};
use coldflame_sim::Command;
use coldflame_sim::content::Asset;
use support::{Game, load_error, script};

const SHOP: &str = r##"
local ui = game.ui
local Purse = game.component("purse", { owner = { coins = 5 }, server = { secret = 1 } })
local Board = game.component("board", { public = { points = game.field({ type = "map" }), ends = 65 } })
local Crop = game.component("crop", { public = { stage = 0 } })
ui.configure({ title = "Fair", colours = { accent = "#fc6" }, hide = { "day" } })
game.show("purse", ui.panel({ ui.text({ "Coins: ", ui.bind("purse.coins") }) }))
game.show("scores", ui.panel({
	ui.countdown(ui.bind("board.ends", game.world)),
	ui.table({ rows = ui.bind("board.points", game.world), sort = "value", limit = 2 }),
}))
Crop:show("growth", ui.label({ ui.meter({ "Growth", value = ui.bind("crop.stage"), max = 3 }) }))
Crop:action("harvest", { needs = {
	{ field = "crop.stage", at_least = 1 }, { field = "crop.stage", at_least = 3, why = "it is not ripe" },
} }, function() end)

local function shop(player, price)
	player:show("shop", ui.window({ title = "Shop", near = game.entity("stall"), on_close = { "note", "left" },
		ui.input({ "Amount", key = "amount", type = "number", value = 1, min = 1 }),
		ui.button({ "Buy", key = "buy", on_press = { "buy", price, "a password" },
			needs = { { field = "purse.coins", at_least = price, why = "too dear" } } }),
		ui.button({ "Cheat", key = "cheat", on_press = { "note", "cheated" }, needs = { { field = "purse.coins", is = 99 } } }),
		false,
		ui.grid({ key = "mine", items = ui.held(), on_press = "note" }),
		ui.grid({ key = "box", on_drop = "dropped", { ui.item({ key = "slot", picture = "rock", value = 7 }) } }),
	}))
end
game.on("join", function(player) Purse:add(player) end)
game.command("shop", "", function(name, price) shop(game.entity(name), tonumber(price)) end)
ui.on("buy", function(player, price, _, press)
	player:show("receipt", ui.panel("Thank you"))
	Purse:of(player).coins -= price * press.inputs.amount
	return if Purse:of(player).coins < 0 then "you cannot pay" else nil
end)
ui.on("note", function(_, what) game.store("log"):set("last", what) end)
ui.on("refuse", function() return "no" end)
ui.on("dropped", function(_, press) game.store("log"):set("last", `{press.item.prefab} {press.from} {press.onto}`) end)
"##;

fn fair() -> Game {
    let mut game = Game::with(SHOP);
    game.run("spawn stall rock 2 0; join ann; join bob; teleport ann 0 0; teleport bob 0 1; shop ann 2");
    game.tick(1);
    game
}

fn id(game: &Game, name: &str) -> EntityId {
    game.0.find(&name.into()).unwrap().id()
}

fn private(game: &Game, name: &str) -> Components {
    let mut private = Components::default();
    game.0.private_components(game.0.find(&name.into()).unwrap(), &mut private);
    private
}

/// The replica of a player who sees everything.
fn client(game: &Game, name: &str) -> Replica {
    let (world, mut frame, mut stream) = (&game.0, FrameBuilder::new(Features::ALL), Vec::new());
    world.prefab_names().iter().for_each(|name| frame.push(&Record::Name { table: Table::Prefab, name }));
    frame.push(&Record::Schema { json: world.schema().unwrap() });
    frame.push(&Record::Private { components: private(game, name).as_bytes() });
    for entity in world.entities().filter(|entity| entity.holder().is_none()) {
        let mut public = Components::default();
        world.public_components(entity, &mut public);
        let prefab = world.prefab_named(world.prefab_name(entity)).unwrap();
        let (id, placement) = (entity.id(), world.placement(entity));
        frame.push(&Record::Enter { id, prefab, placement, components: public.as_bytes() });
    }
    ViewHeader { epoch: 1, first_frame: 0, tick: world.tick(), clock_ms: 0 }.encode(&mut stream);
    frame.finish(0, 0, &mut stream);
    let (mut queue, mut replica) = (FrameQueue::default(), Replica::default());
    queue.receive_stream(&stream).unwrap();
    replica.apply(&queue.pop().unwrap(), &mut Vec::new()).unwrap();
    replica
}

fn window(game: &Game, player: &str, name: &str) -> Option<Node> {
    client(game, player).windows().into_iter().find(|window| window.key == name)
}

fn lines(game: &Game, player: &str, name: &str) -> String {
    window(game, player, name).map(|window| window.outline().join("; ")).unwrap_or_default()
}

/// Sends an action as a client does, and gives its refusal or nothing.
fn send(game: &mut Game, player: &str, action: Action) -> String {
    let Action::Do { name, arguments, .. } = action else { panic!("{action:?}") };
    let outcome = game.0.apply(&Command::Do { player: id(game, player).into(), action: name, arguments });
    game.tick(1);
    outcome.err().map(|error| error.to_string()).unwrap_or_default()
}

fn last(game: &mut Game) -> String {
    game.eval("game.store('log'):get('last')")
}

fn amount(value: impl Into<Value>) -> Fields {
    Fields::from([("amount".to_owned(), value.into())])
}

#[test]
fn bindings_follow_fields_with_no_call() {
    let mut game = fair();
    assert_eq!([lines(&game, "ann", "purse"), lines(&game, "ann", "scores")], ["Coins: 5", ""]);
    game.eval("game.component_named('board'):add(game.world, { points = { ann = 1, bob = 7, cy = 3 } })");
    game.run("do ann press shop Buy amount 2");
    game.tick(30);
    assert_eq!([lines(&game, "ann", "purse"), lines(&game, "bob", "purse")], ["Coins: 1", "Coins: 5"]);
    assert_eq!(lines(&game, "bob", "scores"), "1:04; bob | 7; cy | 3");
    assert!(lines(&game, "ann", "shop").contains("[Buy] (greyed out: too dear)"));
    let interface = client(&game, "ann").schema().interface.clone();
    assert_eq!((&*interface.title, &interface.hide[..]), ("Fair", &["day".to_owned()][..]));
}

#[test]
fn a_client_cannot_press_what_its_player_was_not_shown() {
    let mut game = fair();
    let shop = window(&game, "ann", "shop").unwrap();
    let buy = shop.find("buy").unwrap();
    assert!(shop.find("cheat").is_none());
    assert!(!String::from_utf8_lossy(private(&game, "ann").as_bytes()).contains("a password"));

    assert!(send(&mut game, "bob", shop.press(buy, &amount(1))).contains("not open"));
    let mut hidden = buy.clone();
    hidden.key = "cheat".into();
    assert!(send(&mut game, "ann", shop.press(&hidden, &amount(1))).contains("changed"));
    for (value, why) in [(Value::from(-1), "at least 1"), (1.5.into(), "whole"), ("1".into(), "a number")] {
        assert!(send(&mut game, "ann", shop.press(buy, &amount(value))).contains(why));
    }
    assert_eq!((last(&mut game), lines(&game, "ann", "purse")), ("nil".into(), "Coins: 5".into()));

    assert_eq!(send(&mut game, "ann", shop.press(buy, &amount(2))), "");
    assert!(send(&mut game, "ann", shop.press(buy, &amount(1))).contains("too dear"));
}

#[test]
fn a_press_is_refused_if_its_meaning_changed_on_the_way() {
    let mut game = fair();
    let shop = window(&game, "ann", "shop").unwrap();
    let press = shop.press(shop.find("buy").unwrap(), &Fields::new());
    game.run("shop ann 2");
    assert_eq!(send(&mut game, "ann", press.clone()), "");
    game.run("shop ann 3");
    assert!(send(&mut game, "ann", press).contains("has just changed"));
}

#[test]
fn a_button_with_no_key_can_be_pressed_while_lines_above_it_come_and_go() {
    let mut game = fair();
    let show = |game: &mut Game, above: &str| {
        let button = "game.ui.button({ 'Go', on_press = { 'note', 'went' } })";
        game.eval(&format!("game.entity('ann'):show('w', game.ui.window({{ {above} {button} }}))"));
        game.tick(1);
    };
    show(&mut game, "");
    let shown = window(&game, "ann", "w").unwrap();
    show(&mut game, "'News',");
    assert_eq!(send(&mut game, "ann", shown.press(shown.find_named("Go").unwrap(), &Fields::new())), "");
    assert_eq!(last(&mut game), "went");
}

#[test]
fn a_players_own_tree_replaces_the_zones_and_that_the_worlds() {
    let mut game = fair();
    game.eval("game.show('sign', game.ui.panel('World'))");
    game.eval("local room = game.create_zone('empty') room:show('sign', game.ui.panel('Room')) game.entity('bob'):teleport(0, 0, room)");
    game.tick(1);
    assert_eq!([lines(&game, "ann", "sign"), lines(&game, "bob", "sign")], ["World", "Room"]);
    game.eval("game.entity('bob').zone:show('sign', game.ui.panel('Full'))");
    assert!(game.tick(1).touched.contains(&id(&game, "bob")));
    game.eval("game.entity('bob'):show('sign', game.ui.panel('Mine'))");
    assert_eq!(lines(&game, "bob", "sign"), "Mine");
}

#[test]
fn a_window_is_state_like_any_other() {
    let mut game = fair();
    let (shop, before) = (lines(&game, "ann", "shop"), game.0.snapshot());
    assert!(game.say("do ann press shop Buy amount 3").contains("you cannot pay"));
    assert_eq!(lines(&game, "ann", "receipt"), "");
    game.run("do ann press shop Buy; leave ann");
    game.restore();
    game.reload(vec![script(&SHOP.replace("Coins", "Gold"))]).unwrap();
    game.run("join ann");
    assert_eq!(["shop", "receipt", "purse"].map(|name| lines(&game, "ann", name)), [&shop, "Thank you", "Gold: 3"]);

    game.run("mod m off");
    assert_eq!(lines(&game, "ann", "shop"), "");
    game.run("mod m on; do ann close shop");
    assert_eq!((lines(&game, "ann", "shop"), last(&mut game)), ("".into(), "left".into()));
    game.0.apply(&Command::Rollback { snapshot: before.encode().into() }).unwrap();
    assert_eq!([lines(&game, "ann", "shop"), lines(&game, "ann", "receipt")], [&shop, ""]);
}

#[test]
fn a_window_closes_when_its_player_walks_away() {
    let mut game = fair();
    game.run("teleport ann 20 0");
    assert!(game.say("do ann press shop Buy").contains("far"));
    game.tick(11);
    assert_eq!((lines(&game, "ann", "shop"), last(&mut game)), ("".into(), "left".into()));
}

#[test]
fn each_player_closes_a_window_for_all_once_and_for_themselves() {
    let mut game = fair();
    let vote = "game.ui.window({ on_close = { 'note', 'abstained' }, \
                game.ui.button({ 'Aye', on_press = { 'note', 'voted' }, closes = true }) })";
    game.eval(&format!("game.show('vote', {vote}) game.entity('bob'):teleport(0, 0, game.create_zone('empty'))"));
    game.tick(1);
    let shown = window(&game, "ann", "vote").unwrap();
    let press = shown.press(shown.find_named("Aye").unwrap(), &Fields::new());
    assert_eq!(send(&mut game, "ann", press.clone()), "");
    assert!(send(&mut game, "ann", press).contains("not open"));
    assert_eq!([last(&mut game), lines(&game, "ann", "vote"), lines(&game, "bob", "vote")], ["voted", "", "[Aye]"]);
    assert_eq!(send(&mut game, "bob", shown.close()), "");
    assert_eq!(last(&mut game), "abstained");

    game.restore();
    game.eval(&format!("game.show('vote', {vote})"));
    game.tick(1);
    assert_eq!([lines(&game, "ann", "vote"), lines(&game, "bob", "vote")], ["", ""]);
    game.eval(&format!("game.hide('vote') game.show('vote', {vote})"));
    assert!(game.tick(1).touched.contains(&id(&game, "bob")));
    assert_eq!([lines(&game, "ann", "vote"), lines(&game, "bob", "vote")], ["[Aye]", "[Aye]"]);
}

#[test]
fn closed_windows_that_have_gone_take_no_room() {
    let mut game = fair();
    for round in 0..100 {
        game.eval(&format!("game.hide('round{}') game.show('round{round}', game.ui.window('Go'))", round - 1));
        game.run(&format!("do ann close round{round}"));
        assert_eq!(lines(&game, "ann", &format!("round{round}")), "");
        game.tick(1);
    }
}

#[test]
fn a_window_for_all_is_there_while_one_is_near() {
    let mut game = fair();
    let button = "game.ui.button({ 'Read', on_press = { 'note', 'read' } })";
    game.eval(&format!("game.show('sign', game.ui.window({{ near = game.entity('stall'), {button} }}))"));
    game.run("teleport bob 20 0");
    game.tick(11);
    assert_eq!([lines(&game, "ann", "sign"), lines(&game, "bob", "sign")], ["[Read]", ""]);
    assert!(game.say("do bob press sign Read").contains("not open"));
    game.run("teleport bob 0 1; do bob press sign Read");
    assert_eq!([last(&mut game), lines(&game, "bob", "sign")], ["read", "[Read]"]);
}

#[test]
fn a_window_with_a_button_can_be_opened_again_after_a_press_that_closes_it() {
    let mut game = fair();
    let done = "game.ui.button({ 'Done', closes = true, on_press = { 'note', 'done' } })";
    game.eval(&format!("game.entity('ann'):show('w', game.ui.window({{ button = 'Quests', {done} }}))"));
    game.run("do ann press w Done");
    assert_eq!([last(&mut game), lines(&game, "ann", "w")], ["done", "[Done]"]);
}

#[test]
fn a_picture_can_be_a_file_and_follows_a_reload() {
    let code = "local ui = game.ui game.show('logo', ui.panel({ ui.picture('art/a.png') }))
        game.on('join', function(player) player:ask('Tea?', { 'No' }, { picture = 'art/a.png' }) end)";
    let [old, new] = [b"old", b"new"].map(|bytes| Asset::new(*bytes));
    let mut game = Game::of(vec![script(code).with_asset("art/a.png", old.clone())]);
    let assets = |game: &Game| {
        let windows = client(game, "ann").windows();
        Vec::from_iter(windows.iter().flat_map(Node::all).filter_map(|it| it.get("asset").as_text().map(String::from)))
    };
    game.run("join ann");
    game.tick(1);
    assert_eq!(assets(&game), [old.id().to_string(), old.id().to_string()]);
    game.reload(vec![script(code).with_asset("art/a.png", new.clone())]).unwrap();
    assert_eq!(assets(&game), [new.id().to_string(), new.id().to_string()]);
}

#[test]
fn a_huge_field_makes_no_huge_tree() {
    let mut game = fair();
    let answer = game.eval(
        "local ui, points = game.ui, {} for i = 1, 1000 do points[`player {i}`] = i end \
         game.component_named('board'):add(game.world, { points = points }) \
         local all = ui.bind('board.points', game.world) \
         game.show('big', ui.panel({ ui.text({ all, all }), ui.table({ rows = all, sort = 'value' }), ui.grid({ items = all }) }))",
    );
    let big = window(&game, "ann", "big").expect(&answer);
    assert_eq!(big.children[0].text().len(), 4000);
    assert_eq!([big.children[1].children.len(), big.children[2].children.len()], [256, 256]);
    assert_eq!(big.children[1].outline()[0], "player 1000 | 1000");
}

#[test]
fn items_are_dragged_from_grids_and_from_the_bag() {
    let mut game = fair();
    game.eval("game.entity('ann'):hold(game.spawn('rock', 0, 0))");
    let shop = window(&game, "ann", "shop").unwrap();
    let (rock, none) = (shop.find_named("mine/rock").unwrap(), Fields::new());
    assert_eq!(send(&mut game, "ann", shop.drag(rock, &shop, shop.find("slot").unwrap(), &none)), "");
    assert_eq!(last(&mut game), "rock mine 7");
    game.run("do ann drag bag items/rock shop box");
    assert_eq!(last(&mut game), "rock items nil");
    assert!(game.say("do ann drag shop slot shop mine").contains("cannot be dropped"));
}

#[test]
fn each_player_answers_a_question_of_their_own() {
    let mut game = fair();
    game.eval("for _, one in game.players() do one:ask('Tea?', { { 'Yes', 'note', one.name }, { 'Rum', 'refuse' }, 'No' }) end");
    assert!(game.say("do ann press question Rum").starts_with("error"));
    assert_eq!(lines(&game, "ann", "question"), "Tea?; [Yes]; [Rum]; [No]");
    game.run("do ann press question Yes");
    assert_eq!((last(&mut game), lines(&game, "ann", "question")), ("ann".into(), "".into()));
    game.run("do bob press question No");
    assert_eq!((last(&mut game), lines(&game, "bob", "question")), ("ann".into(), "".into()));
}

#[test]
fn labels_are_for_all_or_for_one_and_needs_are_enforced() {
    let mut game = fair();
    game.eval(
        "local stall, ui = game.entity('stall'), game.ui game.component_named('crop'):add(stall) \
         stall:show('name', ui.label('Mira')) game.entity('ann'):show('mark', ui.label({ '!', over = stall }))",
    );
    let labels = |name| Vec::from_iter(client(&game, name).labels().iter().flat_map(Node::outline)).join(" ");
    assert_eq!([labels("ann"), labels("bob")], ["Growth 0/3 Mira !", "Growth 0/3 Mira"]);

    for (stage, offer) in [(0, Offer::Hidden), (1, Offer::Greyed("it is not ripe".into())), (3, Offer::Offered)] {
        game.eval(&format!("game.component_named('crop'):of(game.entity('stall')).stage = {stage}"));
        let replica = client(&game, "ann");
        assert_eq!(replica.offer(&replica.schema().actions[0], Some(id(&game, "stall"))), offer);
        assert_eq!(game.say("do ann harvest stall").is_empty(), offer == Offer::Offered);
    }
}

#[test]
fn one_changed_label_in_a_window_of_200_costs_at_most_40_bytes() {
    let mut game = fair();
    let mut show = |changed: usize| {
        let rows =
            format!("for i = 1, 200 do rows[i] = `Label {{i}}: {{if i == {changed} then 'sold out' else 10}}` end");
        let code = format!("local rows = {{}} {rows} game.entity('ann'):show('long', game.ui.window(rows))");
        assert!(!game.eval(&code).starts_with("error"));
        game.tick(1);
        private(&game, "ann")
    };
    for changed in [1, 100, 200] {
        let (before, after) = (show(0), show(changed));
        let splice = Splice::between(&before, &after);
        assert_eq!(before.spliced(&splice).unwrap(), after);
        let (mut frame, mut bytes) = (FrameBuilder::new(Features::ALL), Vec::new());
        frame.push(&Record::PrivateSplice { splice: &splice });
        frame.finish(1, 33, &mut bytes);
        assert!(bytes.len() <= 40, "{} bytes", bytes.len());
    }
}

#[test]
fn mistakes_name_their_line_and_their_cure() {
    for (code, explanation) in [
        ("\nui.button({ 'Go', onpress = 'go' })", "init.luau:2: a button has no `onpress`; did you mean `on_press`?"),
        ("ui.panel({ at = 'north' })", "is one of top-left"),
        ("ui.panel({ { at = 'top' } })", "`ui.row` missing"),
        ("ui.grid({ 'a text' })", "a text cannot be in a grid"),
        ("ui.text({ colour = 'url(x)' })", "a colour such as"),
        ("game.show('x', ui.text('alone'))", "has to be in a window"),
        ("game.show('x', ui.panel({ ui.button({ on_press = 'bye' }) }))", "no handler `bye`"),
        ("game.show('x', ui.panel({ ui.bind('purse.coin') }))", "did you mean `coins`?"),
        ("game.show('x', ui.panel({ ui.bind('purse.secret') }))", "no client is sent"),
        ("game.show('x', ui.panel({ ui.text({ key = 1 }), ui.text({ key = 1 }) }))", "two nodes have the key"),
        ("local n = ui.row() for _ = 1, 99 do n = ui.row({ n, n }) end", "at most 1000 nodes"),
        ("game.show('x', ui.panel({ ui.picture('art/lost.png') }))", "no mod has the picture `art/lost.png`"),
        ("game.show('x', ui.panel({ table.create(33, ui.minimap()) }))", "at most 32 in all of minimaps"),
        ("ui.table({ headings = table.create(300, 'x') })", "lists at most 256"),
        ("ui.list({ rows = ui.held() })", "a grid's `items`"),
        ("ui.input({ key = 'k', type = 'number', choices = { '1' } })", "`choices` are texts"),
        ("ui.configure({ hide = { 'map' } })", "no built-in panel `map`"),
    ] {
        let purse = "local ui = game.ui game.component('purse', { owner = { coins = 5 }, server = { secret = 1 } }) ";
        let error = load_error(&format!("{purse}{code}"));
        assert!(error.contains(explanation), "{code}: {error}");
    }
}
