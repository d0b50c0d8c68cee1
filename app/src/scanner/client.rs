//! The page's side of a scanner.

use std::cell::RefCell;
use std::rc::Rc;

use gloo::events::EventListener;
use js_sys::{Array, Uint8Array};
use wasm_bindgen::{JsCast, UnwrapThrowExt};
use web_sys::{MessageEvent, Worker};
use yew::Callback;

use super::{BUILD, Reply, Request, Task};
use crate::platform::{self, DroppedFile};

/// A worker that starts loading at once, so that it can be ready before its task is known.
/// Dropping it cancels the task.
pub struct Scanner {
    worker: Worker,
    handshake: Rc<RefCell<Handshake>>,
    _listeners: [EventListener; 2],
}

/// The request goes out when both it and the worker are there, in whichever order they come.
#[derive(Default)]
struct Handshake {
    readiness: Option<Result<(), &'static str>>,
    request: Option<Array>,
    on_reply: Callback<Reply>,
}

fn advance(handshake: &RefCell<Handshake>, worker: &Worker) {
    let Some(readiness) = handshake.borrow().readiness else { return };
    let Some(request) = handshake.borrow_mut().request.take() else { return };
    let posted = readiness
        .map_err(String::from)
        .and_then(|()| worker.post_message(&request).map_err(platform::describe));
    if let Err(message) = posted {
        reply(handshake, Reply::Failed(message));
    }
}

fn reply(handshake: &RefCell<Handshake>, reply: Reply) {
    // The page may drop the scanner in response, so no borrow may be held.
    let on_reply = handshake.borrow().on_reply.clone();
    on_reply.emit(reply);
}

impl Scanner {
    pub fn spawn() -> Result<Self, String> {
        let worker = Worker::new("start-scanner.js").map_err(platform::describe)?;
        let handshake = Rc::new(RefCell::new(Handshake::default()));

        let (shared, target) = (handshake.clone(), worker.clone());
        let on_message = EventListener::new(&worker, "message", move |event| {
            let data = event.unchecked_ref::<MessageEvent>().data();
            if let Some(build) = data.as_string() {
                let stale = "The page and its file reader are from different releases. Reload the page.";
                shared.borrow_mut().readiness = Some(if build == BUILD { Ok(()) } else { Err(stale) });
                advance(&shared, &target);
            } else {
                reply(&shared, postcard::from_bytes(&Uint8Array::from(data).to_vec()).unwrap_throw());
            }
        });

        let (shared, target) = (handshake.clone(), worker.clone());
        let on_error = EventListener::new(&worker, "error", move |_| {
            if shared.borrow().readiness.is_some() {
                let stopped = "The file reader stopped, perhaps for lack of memory. `offlink plan` reads larger inputs.";
                reply(&shared, Reply::Failed(stopped.into()));
            } else {
                shared.borrow_mut().readiness =
                    Some(Err("The file reader did not load. Is the server still running?"));
                advance(&shared, &target);
            }
        });
        Ok(Self { worker, handshake, _listeners: [on_message, on_error] })
    }

    pub fn start(&self, files: &[DroppedFile], task: Task, on_reply: Callback<Reply>) {
        let request = Request { paths: files.iter().map(|dropped| dropped.path.clone()).collect(), task };
        let bytes = Uint8Array::from(&postcard::to_stdvec(&request).unwrap_throw()[..]);
        let blobs: Array = files.iter().map(|dropped| &dropped.file).collect();
        {
            let mut handshake = self.handshake.borrow_mut();
            handshake.request = Some(Array::of2(&bytes, &blobs));
            handshake.on_reply = on_reply;
        }
        advance(&self.handshake, &self.worker);
    }
}

impl Drop for Scanner {
    fn drop(&mut self) {
        self.worker.terminate();
    }
}
