//! The ways to a server other than its UDP port: WebSocket, the page, and HTTPS.

mod https;
mod pages;
mod websocket;

use std::io::{Read, Write};
use std::net::{SocketAddr, TcpStream};

use coldflame_tests::{DEADLINE, Server, Setup};

/// A field of the `ready` line.
fn ready(server: &Server, key: &str) -> String {
    let output = server.process.output();
    output.split_whitespace().find_map(|field| field.strip_prefix(key)?.strip_prefix('=')).expect("that field").into()
}

fn public(server: &Server) -> SocketAddr {
    ready(server, "public").parse().unwrap()
}

fn connect(address: SocketAddr) -> TcpStream {
    let stream = TcpStream::connect(address).unwrap();
    stream.set_read_timeout(Some(DEADLINE)).unwrap();
    stream
}

/// Gives the whole answer, head and body. The path is sent as it is.
fn ask(stream: &mut (impl Read + Write), path: &str, headers: &str) -> std::io::Result<String> {
    write!(stream, "GET {path} HTTP/1.0\r\nHost: localhost\r\n{headers}\r\n")?;
    let mut answer = String::new();
    stream.read_to_string(&mut answer)?;
    Ok(answer)
}

fn get(address: SocketAddr, path: &str) -> String {
    ask(&mut connect(address), path, "").unwrap()
}

fn status(answer: &str) -> &str {
    &answer[9..12]
}

fn body(answer: &str) -> &str {
    answer.split_once("\r\n\r\n").unwrap().1
}

fn header<'a>(answer: &'a str, name: &str) -> &'a str {
    answer.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": ")).expect("that header")
}

fn with_a_mod(code: &str) -> Setup {
    let setup = Setup::empty_world();
    std::fs::create_dir_all(setup.path("m/page/art")).unwrap();
    setup.file("m/mod.toml", "name = 'm'\nversion = '1'\napi = 1\n").file("m/init.luau", code).set("content.mods", "m")
}
