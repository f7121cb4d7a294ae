//! HTTP on loopback: the page's files, and one endpoint that hands requests to the simulation.

use std::net::{Ipv4Addr, TcpListener};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread::JoinHandle;
use std::time::Duration;

use axum::extract::{DefaultBodyLimit, Request as HttpRequest, State};
use axum::http::{HeaderValue, StatusCode, Uri, header};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use include_dir::{Dir, include_dir};
use tokio::sync::oneshot;

use super::protocol::PageRequest;

static PAGE: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/inspector/page");

/// How long a request waits for a game that is not stepping.
const PATIENCE: Duration = Duration::from_secs(3);
/// A request may have this many bytes, which holds a dropped file of 128 MiB. Larger ones are opened by name.
const LARGEST_REQUEST: usize = 192 << 20;
const POLICY: &str = "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'";

pub(super) struct Call {
    pub request: PageRequest,
    reply: oneshot::Sender<Vec<u8>>,
}

impl Call {
    pub fn answer(self, frame: Vec<u8>) {
        self.reply.send(frame).ok();
    }
}

pub(super) struct Server {
    pub port: u16,
    calls: Receiver<Call>,
    running: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

impl Server {
    pub fn start(port: u16) -> std::io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(|error| {
            std::io::Error::new(error.kind(), format!("the inspector cannot use port {port}: {error}"))
        })?;
        listener.set_nonblocking(true)?;
        let port = listener.local_addr()?.port();
        let ((caller, calls), (stop, stopped)) = (sync_channel(16), oneshot::channel());
        let routes = Router::new()
            .route("/api", post(call))
            .fallback(get(file))
            .with_state(caller)
            .layer(DefaultBodyLimit::max(LARGEST_REQUEST));
        let routes = routes.layer(from_fn_with_state(port, guard));
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let listener = {
            let _inside = runtime.enter();
            tokio::net::TcpListener::from_std(listener)?
        };
        runtime.spawn(async { axum::serve(listener, routes).await });
        let thread = std::thread::Builder::new().name("moonsteer inspector".into());
        Ok(Self {
            port,
            calls,
            running: Some((stop, thread.spawn(move || drop(runtime.block_on(stopped)))?)),
        })
    }

    /// Returns a request whose sender is still waiting.
    pub fn next_call(&self) -> Option<Call> {
        self.calls.try_iter().find(|call| !call.reply.is_closed())
    }
}

impl Drop for Server {
    /// Waits, so that the port is free for the next.
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            thread.join().ok();
        }
    }
}

/// Any site can make a browser send requests to loopback, directly or under its own name.
async fn guard(State(port): State<u16>, request: HttpRequest, next: Next) -> Response {
    let is_ours = |value: &HeaderValue, scheme: &str| {
        ["127.0.0.1", "localhost"].iter().any(|host| *value == format!("{scheme}{host}:{port}"))
    };
    let headers = request.headers();
    if !headers.get(header::HOST).is_some_and(|host| is_ours(host, ""))
        || headers.get(header::ORIGIN).is_some_and(|origin| !is_ours(origin, "http://"))
    {
        let hint = format!(
            "The inspector answers only at http://127.0.0.1:{port}/. If you forward it, use port {port} at both ends."
        );
        return (StatusCode::FORBIDDEN, hint).into_response();
    }
    let headers = [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "no-store"),
    ];
    (headers, next.run(request).await).into_response()
}

async fn file(uri: Uri) -> Response {
    let name =
        Some(uri.path().trim_start_matches('/')).filter(|name| !name.is_empty()).unwrap_or("index.html");
    let kind = match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css",
        _ => "text/javascript",
    };
    PAGE.get_file(name).map_or(StatusCode::NOT_FOUND.into_response(), |file| {
        ([(header::CONTENT_TYPE, kind)], file.contents()).into_response()
    })
}

async fn call(
    State(caller): State<SyncSender<Call>>,
    Json(request): Json<PageRequest>,
) -> Result<Vec<u8>, StatusCode> {
    let (reply, frame) = oneshot::channel();
    caller.try_send(Call { request, reply }).map_err(|_| StatusCode::SERVICE_UNAVAILABLE)?;
    tokio::time::timeout(PATIENCE, frame)
        .await
        .ok()
        .and_then(Result::ok)
        .ok_or(StatusCode::SERVICE_UNAVAILABLE)
}
