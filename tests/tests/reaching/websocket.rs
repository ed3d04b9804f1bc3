//! The native client over WebSocket.

use std::net::TcpListener;
use std::time::Duration;

use coldflame_protocol::{Action, AssetId, Heading};
use coldflame_stub::{Client, Options};
use coldflame_tests::{Player, eventually};
use ring::digest::{SHA256, digest};

use super::*;

/// A proxy that takes all that the server sends at once, as nginx's buffers do, and passes it on at this rate.
fn thin_proxy(listener: TcpListener, server: SocketAddr, bytes_per_second: u32) {
    std::thread::spawn(move || {
        let (client, upstream) = (listener.accept()?.0, TcpStream::connect(server)?);
        client.set_nodelay(true).and(upstream.set_nodelay(true))?;
        let (mut from_client, mut to_server) = (client.try_clone()?, upstream.try_clone()?);
        std::thread::spawn(move || std::io::copy(&mut from_client, &mut to_server));
        let mut bytes = [0; 500];
        while let length @ 1.. = (&upstream).read(&mut bytes)? {
            (&client).write_all(&bytes[..length])?;
            std::thread::sleep(Duration::from_secs(length as u64) / bytes_per_second);
        }
        std::io::Result::Ok(())
    });
}

#[test]
fn a_player_is_the_same_on_either_transport_and_plays_through_a_rollback_and_a_restart() {
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let mut server = Setup::empty_world().set("http.public_listen", port).start();
    let id = server.join("ann").id();
    let mut ann = Player::join(Options::new(ready(&server, "link"), "ann").identity_dir(server.identity_dir()));
    assert_eq!(ann.id(), id);
    server.ctl("save before");
    let start = ann.position(id);
    ann.act(Action::Walk(Heading(0))).unwrap();
    ann.wait_until("a few steps", |ann| ann.position(id).x > start.x + 1000);
    server.ctl("rollback before");
    ann.wait_until("the fresh view", |ann| ann.position(id) == start);

    server.terminate().success();
    server.restart();
    server.ctl("spawn _ post 5 5");
    ann.wait_for_prefab("post");
    assert_eq!(ann.client.stats().divergences, 0);
}

#[test]
fn a_thin_link_behind_a_proxy_gets_a_budget() {
    let proxy = TcpListener::bind("127.0.0.1:0").unwrap();
    let link = format!("http://{}/game/", proxy.local_addr().unwrap());
    let server = Setup::empty_world().set("http.public_url", &link).start();
    assert_eq!(status(&get(server.http, "/ws")), "400");
    thin_proxy(proxy, server.http, 12_000);
    let mut ann = Player::join(Options::new(link.replace("game/", ""), "ann").identity_dir(server.identity_dir()));
    server.ctl_lines(&"spawn _ jitterer 0 0\n".repeat(400));
    let mut next_look = 0;
    ann.wait_until("a budget within the link's rate, and a short queue", |ann| {
        if ann.replica().tick() < next_look {
            return false;
        }
        next_look = ann.replica().tick() + 30;
        let player = &server.ctl_json("players")[0];
        player["limited_to"].as_u64().is_some_and(|budget| (5000..16_000).contains(&budget))
            && player["rtt_ms"].as_f64() < Some(300.0)
    });
    assert_eq!(ann.client.stats().divergences, 0);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn assets_come_over_both_transports_and_a_reload_brings_new_ones() {
    let picture =
        |colour: &str| format!("<svg xmlns='http://www.w3.org/2000/svg'><!--{}--></svg>", colour.repeat(20_000));
    let id = |text: &str| AssetId(digest(&SHA256, text.as_bytes()).as_ref().try_into().unwrap());
    let (red, blue) = (picture("red"), picture("blue"));
    let server = with_a_mod("").file("m/red.svg", &red).start();
    let mut clients = Vec::new();
    for options in [server.options("ann"), server.websocket_options("bea")] {
        let mut client =
            Client::connect(options.identity_dir(server.setup.path(clients.len().to_string()))).await.unwrap();
        assert_eq!(*client.fetch(id(&red)).await.unwrap(), *red.as_bytes());
        assert!(client.fetch(id("nothing")).await.is_err());
        clients.push(client);
    }
    std::fs::write(server.setup.path("m/blue.svg"), &blue).unwrap();
    server.ctl("reload");
    for client in &mut clients {
        assert_eq!(*client.fetch(id(&blue)).await.unwrap(), *blue.as_bytes());
    }
}

#[test]
fn a_traveller_stays_on_websocket() {
    let folder = tempfile::tempdir().unwrap();
    let [first, second] = ["w0", "w1"].map(|name| {
        Setup::empty_world()
            .set("cluster.database", folder.path().join("cluster.db").display())
            .set("cluster.world", name)
            .start()
    });
    let mut ann = Player::join(first.websocket_options("ann"));
    eventually("the other world", || first.try_ctl("send ann w1").status.success().then_some(()));
    second.ctl("spawn _ post 5 5");
    ann.wait_for_prefab("post");
    assert_eq!(ann.client.welcome().world_name, "w1");
    assert_eq!(ann.client.welcome().fingerprint.to_string(), "0".repeat(64), "only WebSocket has none");
}
