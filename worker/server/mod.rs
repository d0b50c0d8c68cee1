//! The local server: the embedded page for anyone on this computer, and the routes of
//! [`protocol`] for whoever has the token.

mod confine;
mod guard;
mod http;
pub mod protocol;
mod reply;
mod run;
mod upload;

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Context, anyhow};
use hyper::Method;
use offlink_core::internal::share::SavedReport;
use protocol::{LinkRequest, TOKEN_HEADER};
use tempfile::TempDir;

use crate::page;
use guard::Token;
use http::Request;
use reply::{Refusal, Reply};
use run::Run;

/// Older links are removed, with their uploads.
const LINKS_KEPT: usize = 8;
const MAX_REQUEST_BYTES: u64 = 64 << 20;

/// What `offlink serve` was given.
pub struct Given {
    pub saved: SavedReport,
    /// Whether its command is the user's own, rather than from somebody's report.
    pub may_run: bool,
}

pub struct Server {
    listener: TcpListener,
    address: SocketAddr,
    token: Token,
    given: Option<Given>,
    folder: TempDir,
    links: Mutex<BTreeMap<u32, Arc<Run>>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Server {
    /// Listens on the first of `ports` that is free.
    pub fn bind(ports: &[u16], given: Option<Given>) -> anyhow::Result<Self> {
        let addresses: Vec<SocketAddr> =
            ports.iter().map(|&port| (Ipv4Addr::LOCALHOST, port).into()).collect();
        let listener = TcpListener::bind(addresses.as_slice()).map_err(|error| {
            anyhow!("cannot listen on port {}: {error}; choose another with --port, or 0 for any", ports[0])
        })?;
        let mut builder = tempfile::Builder::new();
        let folder = builder.prefix("offlink-serve-").permissions(PermissionsExt::from_mode(0o700)).tempdir();
        let folder = folder.context("cannot make a temporary folder")?;
        let address = listener.local_addr()?;
        Ok(Self { listener, address, token: Token::generate()?, given, folder, links: Mutex::default() })
    }

    pub fn url(&self) -> String {
        format!("http://{}/#token={}", self.address, self.token.as_str())
    }

    /// A folder that only this user can read, and that goes when the server does.
    pub fn private_folder(&self) -> &Path {
        self.folder.path()
    }

    /// Answers requests until `wait` returns.
    pub fn serve(self, wait: impl FnOnce() + Send + 'static) -> io::Result<()> {
        let server = Arc::new(self);
        let answering = Arc::clone(&server);
        let answer =
            move |request: &mut Request| answering.answer(request).unwrap_or_else(Refusal::into_response);
        let outcome = http::serve(server.listener.try_clone()?, answer, wait);
        lock(&server.links).values().for_each(|run| run.stop());
        // Threads that are still answering would keep the folder from being dropped.
        let _ = std::fs::remove_dir_all(server.folder.path());
        outcome
    }

    fn answer(&self, request: &mut Request) -> Reply {
        // A value that is not text counts as wrong, not as absent.
        let header = |name| request.headers().get(name).map(|value| value.to_str().unwrap_or_default());
        let host = header("Host").unwrap_or_default();
        if !guard::is_local_host(host) {
            return Err(Refusal::new(403, "offlink answers only to localhost and 127.0.0.1"));
        }
        if !guard::is_same_origin(header("Origin"), host) {
            return Err(Refusal::new(403, "offlink answers only to its own page"));
        }
        let path = request.uri().path().trim_start_matches('/').to_owned();
        match path.strip_prefix("api/") {
            Some(_) if !self.token.accepts(header(TOKEN_HEADER)) => {
                Err(Refusal::new(403, "the token is missing or wrong; open the address that offlink printed"))
            }
            Some(route) => self.route(route, request),
            None if !matches!(*request.method(), Method::GET | Method::HEAD) => {
                Err(Refusal::new(405, "the page is read-only"))
            }
            None => page_file(&path, header("Accept-Encoding").is_some_and(|list| list.contains("gzip"))),
        }
    }

    fn route(&self, route: &str, request: &mut Request) -> Reply {
        let given = self.given.as_ref();
        match (request.method().clone(), route.split('/').collect::<Vec<_>>().as_slice()) {
            (Method::GET, ["server"]) => reply::json(&protocol::Server {
                has_snapshot: given.is_some(),
                has_command: given.is_some_and(|given| given.may_run),
            }),
            (Method::GET, ["snapshot"]) => {
                let given = given.ok_or_else(|| Refusal::new(404, "offlink serve was given no command"))?;
                Ok(reply::bytes(given.saved.to_file().into_bytes(), "application/json"))
            }
            (Method::POST, ["links"]) => reply::json(&self.new_link()?),
            (Method::PUT, ["links", id, "files", number]) => {
                let number = number.parse().map_err(|_| Refusal::new(400, "files are numbered from 0"))?;
                reply::json(&self.link(id)?.receive(number, request.body_mut())?)
            }
            (Method::POST, ["links", id, "start"]) => {
                let body = io::BufReader::new(request.body_mut().take(MAX_REQUEST_BYTES));
                let wanted: LinkRequest = serde_json::from_reader(body)
                    .map_err(|error| Refusal(400, format!("cannot read the request: {error}")))?;
                reply::json(&self.link(id)?.start(&wanted, given.filter(|given| given.may_run))?)
            }
            (Method::GET, ["links", id, "events"]) => reply::json(&self.link(id)?.events()),
            (Method::GET, ["links", id, "output"]) => reply::file(self.link(id)?.output()?),
            _ => Err(Refusal::new(404, "there is no such route")),
        }
    }

    fn new_link(&self) -> Result<u32, Refusal> {
        let mut links = lock(&self.links);
        let id = links.last_key_value().map_or(1, |(last, _)| last + 1);
        links.insert(id, Arc::new(Run::new(TempDir::new_in(self.folder.path())?)));
        if links.len() > LINKS_KEPT
            && let Some((_, oldest)) = links.pop_first()
        {
            oldest.stop();
        }
        Ok(id)
    }

    fn link(&self, id: &str) -> Result<Arc<Run>, Refusal> {
        let found = id.parse().ok().and_then(|id| lock(&self.links).get(&id).cloned());
        found.ok_or_else(|| Refusal::new(404, "there is no such link; start it again"))
    }
}

fn page_file(path: &str, takes_gzip: bool) -> Reply {
    let name = if path.is_empty() { "index.html" } else { path };
    let body = if takes_gzip { page::packed(name).map(Vec::from) } else { page::unpacked(name) };
    let mut response =
        reply::bytes(body.ok_or_else(|| Refusal::new(404, "there is no such file"))?, page::media_type(name));
    if takes_gzip {
        reply::set_header(&mut response, "content-encoding", "gzip");
    }
    Ok(response)
}
