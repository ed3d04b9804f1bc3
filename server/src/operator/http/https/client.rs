//! HTTPS requests to an ACME authority. The library's own client would bring HTTP/2 and a second verifier with it.

use std::pin::Pin;
use std::sync::Arc;

use anyhow::{Context, ensure};
use axum::body::{Body, to_bytes};
use axum::http::{Request, Response, header};
use bytes::Bytes;
use hyper_util::rt::TokioIo;
use instant_acme::{BodyWrapper, BytesResponse, HttpClient};
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;

use crate::limits::FILE_BYTES_MAX;
use crate::net::provider;

#[derive(Clone)]
pub(super) struct Client(TlsConnector);

impl Client {
    /// It trusts the system's authorities, or those that `SSL_CERT_FILE` names.
    pub(super) async fn new() -> anyhow::Result<Self> {
        let mut roots = rustls::RootCertStore::empty();
        roots.add_parsable_certificates(
            tokio::task::spawn_blocking(rustls_native_certs::load_native_certs).await?.certs,
        );
        ensure!(!roots.is_empty(), "this system trusts no authority; install ca-certificates, or set SSL_CERT_FILE");
        let config = rustls::ClientConfig::builder_with_provider(provider()).with_safe_default_protocol_versions()?;
        Ok(Self(Arc::new(config.with_root_certificates(roots).with_no_client_auth()).into()))
    }

    async fn send(self, request: Request<BodyWrapper<Bytes>>) -> anyhow::Result<BytesResponse> {
        let (mut head, body) = request.into_parts();
        let url = std::mem::take(&mut head.uri);
        let server = url.authority().filter(|_| url.scheme_str() == Some("https"));
        let server = server.with_context(|| format!("{url} is not an https: address"))?;
        let (host, failed) = (server.host().trim_matches(['[', ']']), || format!("cannot reach {server}"));
        let stream = TcpStream::connect((host, server.port_u16().unwrap_or(443))).await.with_context(failed)?;
        let stream = self.0.connect(host.to_owned().try_into()?, stream).await.with_context(failed)?;
        let (mut sender, connection) = hyper::client::conn::http1::handshake(TokioIo::new(stream)).await?;
        tokio::spawn(connection);

        head.uri = url.path_and_query().map_or("/", |path| path.as_str()).parse()?;
        head.headers.insert(header::HOST, server.as_str().parse()?);
        // Whole, so that the request states its length.
        let body = Body::from(to_bytes(Body::new(body), usize::MAX).await?);
        let (head, body) = sender.send_request(Request::from_parts(head, body)).await?.into_parts();
        let body = to_bytes(Body::new(body), FILE_BYTES_MAX as usize).await?;
        Ok(Response::from_parts(head, Body::from(body)).into())
    }
}

impl HttpClient for Client {
    fn request(
        &self,
        request: Request<BodyWrapper<Bytes>>,
    ) -> Pin<Box<dyn Future<Output = Result<BytesResponse, instant_acme::Error>> + Send>> {
        let sending = self.clone().send(request);
        Box::pin(async { sending.await.map_err(|error| instant_acme::Error::Other(format!("{error:#}").into())) })
    }
}
