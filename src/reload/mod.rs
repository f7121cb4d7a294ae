//! Notices changed files, and loads them off the simulation's thread.

mod watch;

use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant};

use self::watch::Watch;
use crate::pack::{Diagnostics, Files, Setting};
use crate::script::{Loaded, Loader};

/// A save is several events. It is over once they have stopped for this long.
const QUIET: Duration = Duration::from_millis(10);
/// How long a broken or missing file may be a save that is still going on.
const GRACE: Duration = Duration::from_millis(60);
/// Files are also compared this often, for drives that send no events.
const POLL: Duration = Duration::from_millis(500);

enum Order {
    Look,
    Set(Vec<Setting>),
    /// Freeing a VM takes too long to do between two steps.
    Discard(Box<Loaded>),
    Stop,
}

/// The simulation's end of the reloading thread.
pub(crate) struct Reloader {
    orders: Sender<Order>,
    results: Receiver<Result<Loaded, Diagnostics>>,
}

impl Reloader {
    /// `files` are those now in use. Unless it `watches`, it reloads only for new settings.
    pub fn start(loader: Loader, files: Files, watches: bool) -> std::io::Result<Self> {
        let ((orders, inbox), (outbox, results)) = (channel(), channel());
        let wake = orders.clone();
        let roots = loader.packs.iter().filter_map(|pack| pack.folder());
        let watch = watches.then(|| Watch::new(roots, move || drop(wake.send(Order::Look))));
        let worker = Worker { loader, files, watch, inbox, is_retuned: false };
        std::thread::Builder::new().name("moonsteer reload".into()).spawn(move || worker.run(&outbox))?;
        Ok(Self { orders, results })
    }

    pub fn poll(&self) -> Option<Result<Loaded, Diagnostics>> {
        self.results.try_recv().ok()
    }

    pub fn set(&self, settings: Vec<Setting>) {
        self.orders.send(Order::Set(settings)).ok();
    }

    pub fn discard(&self, loaded: Loaded) {
        self.orders.send(Order::Discard(Box::new(loaded))).ok();
    }
}

impl Drop for Reloader {
    fn drop(&mut self) {
        self.orders.send(Order::Stop).ok();
    }
}

struct Worker {
    loader: Loader,
    /// As last loaded, or as last failed.
    files: Files,
    watch: Option<Watch>,
    inbox: Receiver<Order>,
    is_retuned: bool,
}

impl Worker {
    /// Returns when the simulation has gone.
    fn run(mut self, outbox: &Sender<Result<Loaded, Diagnostics>>) -> Option<()> {
        // A file may have changed between the first load and the start of the watch.
        let mut patience = Duration::ZERO;
        loop {
            if self.wait(patience)? && !self.is_retuned {
                let began = Instant::now();
                while self.wait(QUIET)? && began.elapsed() < 5 * QUIET {}
            }
            let began = Instant::now();
            // New settings may mean that a slider has just been saved into a file.
            let reread = || Some(self.loader.read()).filter(|files| *files != self.files);
            let changed = if self.is_retuned { reread() } else { self.changed(&self.files) };
            patience = if self.watch.is_some() { POLL.max(began.elapsed() * 100) } else { Duration::MAX };
            if let Some(files) = changed {
                outbox.send(self.load_settled(files)).ok()?;
            } else if self.is_retuned {
                outbox.send(self.loader.load(&self.files)).ok()?;
            }
            self.is_retuned = false;
        }
    }

    /// Whether anything happened within `time`. `None` is the order to stop.
    fn wait(&mut self, time: Duration) -> Option<bool> {
        let mut order = match self.inbox.recv_timeout(time) {
            Err(RecvTimeoutError::Timeout) => return Some(false),
            order => order.ok(),
        };
        loop {
            match order? {
                Order::Look => {}
                Order::Set(settings) => (self.loader.settings, self.is_retuned) = (settings, true),
                Order::Discard(loaded) => drop(loaded),
                Order::Stop => return None,
            }
            let Ok(next) = self.inbox.try_recv() else { return Some(true) };
            order = Some(next);
        }
    }

    /// Events say too little to trust, so the contents decide.
    fn changed(&self, known: &Files) -> Option<Files> {
        self.watch.as_ref()?.renew();
        Some(self.loader.read()).filter(|files| files != known)
    }

    /// Loads again for as long as the files change under it, so that half a checkout is not used.
    fn load_settled(&mut self, mut files: Files) -> Result<Loaded, Diagnostics> {
        let mut tries = 0..8;
        loop {
            let result = self.loader.load(&files);
            if result.is_err() || !self.files.on_disk.is_subset(&files.on_disk) {
                std::thread::sleep(GRACE);
            }
            match tries.next().and_then(|_| self.changed(&files)) {
                Some(newer) => files = newer,
                None => {
                    self.files = files;
                    return result;
                }
            }
        }
    }
}
