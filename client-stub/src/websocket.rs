//! From a page's address to its WebSocket, and the task that sorts its messages into streams.

use std::sync::{Arc, LazyLock, Mutex};

use coldflame_protocol::CloseReason;
use coldflame_protocol::limits::IDLE_TIMEOUT;
use coldflame_protocol::message::websocket::{CLOSE_CODE_BASE, CONTROL, NEW_VIEW, SOURCE_HEADER, VIEW, binding_text};
use futures_util::stream::{SplitSink, SplitStream};
use futures_util::{SinkExt, StreamExt};
use ring::digest::{SHA256, digest};
use rustls::pki_types::ServerName;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio::sync::mpsc;
use tokio::time::timeout;
use tokio_rustls::TlsConnector;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::protocol::frame::coding::CloseCode;
use tokio_tungstenite::tungstenite::protocol::{CloseFrame, WebSocketConfig};
use tokio_tungstenite::tungstenite::{self, Bytes, Message};
use tokio_tungstenite::{WebSocketStream, client_async_with_config};

use crate::address::Page;
use crate::limits::{ANSWER_TIMEOUT, LEAVE_TIMEOUT, STREAM_WINDOW_BYTES, WEBSOCKET_MESSAGES, WEBSOCKET_READ_BYTES};
use crate::link::Link;
use crate::quic::PROVIDER;
use crate::socket::lock;
use crate::transport::{Carrier, ControlReceiver, ControlSender, Dialled, Views};
use crate::{Error, Fingerprint};

trait Stream: AsyncRead + AsyncWrite + Send + Unpin {}
impl<S: AsyncRead + AsyncWrite + Send + Unpin> Stream for S {}

type Socket = WebSocketStream<Box<dyn Stream>>;

/// It trusts the system's authorities, or those that `SSL_CERT_FILE` names.
static TLS: LazyLock<TlsConnector> = LazyLock::new(|| {
    let mut roots = rustls::RootCertStore::empty();
    roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    let config = rustls::ClientConfig::builder_with_provider(PROVIDER.clone()).with_safe_default_protocol_versions();
    Arc::new(config.expect("ring has TLS 1.3").with_root_certificates(roots).with_no_client_auth()).into()
});

pub(crate) async fn dial(page: &Page, link: Arc<Mutex<Link>>) -> Result<Dialled, Error> {
    let opened = timeout(ANSWER_TIMEOUT, open(page)).await;
    let (socket, local) = opened.map_err(|_| page.unreachable(format!("no answer within {ANSWER_TIMEOUT:?}")))??;
    let ((send, outgoing), (control, receive), (view, views)) =
        (mpsc::channel(WEBSOCKET_MESSAGES), mpsc::channel(WEBSOCKET_MESSAGES), mpsc::channel(WEBSOCKET_MESSAGES));
    let task = tokio::spawn(async move {
        let (sink, stream) = socket.split();
        let reading = async {
            let Err(error) = read(stream, &control, &view, &link).await;
            control.send(Err(error)).await.ok();
        };
        // Once the session has let go, the server has a moment to get the last messages.
        let lingering = async {
            control.closed().await;
            tokio::time::sleep(LEAVE_TIMEOUT).await;
        };
        tokio::select! {
            _ = async { tokio::join!(reading, write(sink, outgoing, &link)) } => {}
            () = lingering => {}
        }
    });
    let binding = digest(&SHA256, binding_text(&page.server.host(), page.server.port()).as_bytes());
    Ok(Dialled {
        carrier: Carrier::WebSocket(task, local),
        send: ControlSender::WebSocket(send),
        receive: ControlReceiver::WebSocket(receive),
        views: Views::WebSocket(views),
        fingerprint: Fingerprint([0; 32]),
        binding: binding.as_ref().try_into().expect("SHA-256 has 32 bytes"),
    })
}

async fn open(page: &Page) -> Result<(Socket, std::net::SocketAddr), Error> {
    let tcp = TcpStream::connect(&page.server.resolve().await?[..]).await.map_err(|error| page.unreachable(error))?;
    let local = tcp.set_nodelay(true).and_then(|()| tcp.local_addr()).map_err(|error| page.unreachable(error))?;
    let mut request = page.socket_url().into_client_request().map_err(|error| Error::Invalid(error.to_string()))?;
    if local.ip().is_loopback()
        && let Ok(source) = local.to_string().parse()
    {
        request.headers_mut().insert(SOURCE_HEADER, source);
    }
    let stream: Box<dyn Stream> = if page.is_secure {
        let name = ServerName::try_from(page.server.host().trim_matches(['[', ']']).to_owned());
        let name = name.map_err(|error| Error::Invalid(error.to_string()))?;
        Box::new(TLS.connect(name, tcp).await.map_err(|error| page.unreachable(error))?)
    } else {
        Box::new(tcp)
    };
    let config = WebSocketConfig::default()
        .read_buffer_size(WEBSOCKET_READ_BYTES)
        .max_message_size(Some(STREAM_WINDOW_BYTES as usize))
        .max_frame_size(Some(STREAM_WINDOW_BYTES as usize));
    match client_async_with_config(request, stream, Some(config)).await {
        Ok((socket, _)) => Ok((socket, local)),
        Err(tungstenite::Error::Http(answer)) => Err(page.unreachable(format!(
            "its WebSocket answers {}; check that this is the game's page, and that any proxy passes upgrades on",
            answer.status()
        ))),
        Err(error) => Err(page.unreachable(error)),
    }
}

/// While the game takes no frames nothing is read, and so they wait at the server.
async fn read(
    mut stream: SplitStream<Socket>,
    control: &mpsc::Sender<Result<Bytes, Error>>,
    view: &mpsc::Sender<(u8, Bytes)>,
    link: &Mutex<Link>,
) -> Result<std::convert::Infallible, Error> {
    loop {
        let next = timeout(IDLE_TIMEOUT, stream.next()).await;
        let bytes = match next.map_err(|_| Error::Lost("the server stopped answering".into()))? {
            Some(Ok(Message::Binary(bytes))) => bytes,
            Some(Ok(Message::Close(Some(frame)))) => return Err(closed(&frame)),
            Some(Ok(_)) => continue,
            Some(Err(error)) => return Err(Error::Lost(error.to_string())),
            None => return Err(Error::Lost("the server closed it".into())),
        };
        lock(link).down.count(bytes.len());
        match bytes.first().copied() {
            Some(CONTROL) => drop(control.send(Ok(bytes.slice(1..))).await),
            Some(channel @ (VIEW | NEW_VIEW)) => drop(view.send((channel, bytes.slice(1..))).await),
            _ => {}
        }
    }
}

async fn write(mut sink: SplitSink<Socket, Message>, mut outgoing: mpsc::Receiver<Vec<u8>>, link: &Mutex<Link>) {
    while let Some(mut bytes) = outgoing.recv().await {
        bytes.insert(0, CONTROL);
        lock(link).up.count(bytes.len());
        if sink.send(Message::binary(bytes)).await.is_err() {
            return;
        }
    }
    sink.send(Message::Close(Some(CloseFrame { code: CloseCode::Normal, reason: "".into() }))).await.ok();
}

fn closed(frame: &CloseFrame) -> Error {
    let reason = u16::from(frame.code).checked_sub(CLOSE_CODE_BASE).and_then(|reason| u8::try_from(reason).ok());
    match reason.map(CloseReason::from) {
        None | Some(CloseReason::Left) => Error::Lost(format!("it was closed with code {}", frame.code)),
        Some(reason) => Error::closed(reason, &frame.reason),
    }
}
