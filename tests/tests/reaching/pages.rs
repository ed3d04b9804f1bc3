//! `join.json`, the preview, and a mod's own page.

use serde_json::{Value, json};

use super::*;

#[test]
fn any_site_and_any_chat_program_can_see_what_the_game_is_and_how_full() {
    let code = r#"game.ui.configure({ title = '<Valley> & "Co"', welcome = "Mind the goats." })"#;
    let server = with_a_mod(code).set("server.max_players", 8).start();
    let _ann = server.join("ann");
    let how_to_join = || serde_json::from_str::<Value>(body(&get(server.http, "/join.json"))).unwrap();
    let found = coldflame_tests::eventually("ann", || Some(how_to_join()).filter(|found| found["players"] == 1));
    let said = json!([found["title"], found["words"], found["max_players"], found["name"]]);
    assert_eq!(said, json!(["<Valley> & \"Co\"", "Mind the goats.", 8, "Coldflame"]));
    for path in ["/join.json", "/coldflame/index.js"] {
        assert_eq!(header(&get(server.http, path), "access-control-allow-origin"), "*");
    }
    let page = get(server.http, "/");
    assert!(page.contains(r#"<meta property="og:title" content="&lt;Valley&gt; &amp; &quot;Co&quot;">"#), "{page}");
    assert!(page.contains(r#"content="1 of 8 playing. Mind the goats.""#) && !page.contains("<Valley>"), "{page}");
}

#[test]
fn a_mods_page_has_an_origin_of_its_own_and_reaches_nothing_outside_its_folder() {
    let setup = with_a_mod("").file("m/page/index.html", "mine").file("m/page/art/a b.css", "b {}");
    let setup = setup.file("m/page/.env", "hidden").file("m/page/broken.toml", "no content = [");
    std::os::unix::fs::symlink(setup.data_dir(), setup.path("m/page/data")).unwrap();
    let server = setup.start();
    let sent_on = get(server.http, "/?name=ann");
    let page: SocketAddr = header(&sent_on, "location")
        .strip_prefix("http://")
        .unwrap()
        .strip_suffix("/?name=ann")
        .unwrap()
        .parse()
        .unwrap();
    assert!(page != server.http && page.ip().is_loopback());
    assert_eq!(status(&get(server.http, "/index.html")), "404");

    assert_eq!(body(&get(page, "/")), "mine");
    let style = get(page, "/art/a%20b.css");
    assert_eq!((header(&style, "content-type"), body(&style)), ("text/css; charset=utf-8", "b {}"));
    let again = ask(&mut connect(page), "/art/a%20b.css", &format!("If-None-Match: {}\r\n", header(&style, "etag")));
    assert_eq!(status(&again.unwrap()), "304");
    assert_eq!(status(&ask(&mut connect(page), "/art/a%20b.css", "Service-Worker: script\r\n").unwrap()), "403");
    assert_eq!(status(&get(page, "/join.json")), "200");
    for path in [
        "/.env",
        "/../init.luau",
        "/%2e%2e/init.luau",
        "/art/..%2f..%2fmod.toml",
        "/data/control.json",
        "/%00",
        "/admin",
        "/metrics",
    ] {
        assert_eq!(status(&get(page, path)), "404", "{path}");
    }
    let from_the_page = ask(&mut connect(server.http), "/api/status", &format!("Origin: http://{page}\r\n"));
    assert_eq!(status(&from_the_page.unwrap()), "403");
}

#[test]
fn a_tunnel_to_the_operators_listener_gets_only_the_game() {
    let through = |server: &Server, path| {
        status(&ask(&mut connect(server.http), path, "X-Forwarded-For: 192.0.2.1\r\n").unwrap()).to_owned()
    };
    let paths = ["/", "/metrics", "/admin", "/api/status"];
    let server = Setup::empty_world().start();
    assert_eq!(paths.map(|path| through(&server, path)), ["200", "403", "403", "403"]);
    let server = Setup::empty_world().set("http.allowed_hosts", "admin.example").start();
    assert_eq!(paths.map(|path| through(&server, path)), ["200", "200", "401", "401"]);
}

#[test]
fn a_second_visit_is_sent_none_of_the_pages_files() {
    let server = Setup::empty_world().start();
    let [game, package] = ["/web/game/main.js", "/coldflame/index.js"];
    let again = |path, tag_of| {
        let known = format!("If-None-Match: W/{}\r\n", header(&get(server.http, tag_of), "etag"));
        status(&ask(&mut connect(server.http), path, &known).unwrap()).to_owned()
    };
    assert_eq!([again(game, game), again(package, package), again(game, package)], ["304", "304", "200"]);
}
